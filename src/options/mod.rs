//! The one option parser. Each program describes its options in a line of text, a [`Spec`].

mod parsed;
mod parser;
mod spec;
#[cfg(test)]
mod tests;

pub(crate) use parsed::{Given, Parsed};
pub(crate) use spec::{Definition, Spec, Takes};
