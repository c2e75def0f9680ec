//! Lines for a person, which may hold other people's text.

use std::fmt::Display;
use std::io::{self, Write};

use cmdscan::printable;

pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(&line.to_string()))
}

pub fn warn(line: impl Display) -> io::Result<()> {
    writeln!(io::stderr(), "cmdscan: {}", printable(&line.to_string()))
}

/// `1 rule`, `2 rules`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
