//! The funnel: stages in order, labels, events, delivery and verify.
