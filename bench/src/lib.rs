//! Times two functions, with a confidence interval on their ratio.
