//! The file system as a command finds it.
