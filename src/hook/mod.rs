//! The hook protocols of the agents.
