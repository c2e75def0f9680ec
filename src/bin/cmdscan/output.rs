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

/// `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// `2027-01-04 14:05:00`, in the user's time zone.
pub fn local_time(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %T").to_string()
}
