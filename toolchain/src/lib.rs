//! Finds and installs the outside programs, and runs child processes under limits.
