//! The hook protocols of the agents.

mod hosts;
mod payload;
mod reply;
mod settings;
mod tool;

pub use hosts::{Host, UnknownHost};
pub use reply::Reply;
pub use settings::{Change, Registration, SettingsError};
