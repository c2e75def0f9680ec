//! A line on the terminal that says how much of the input is done.
//!
//! `indicatif` would do this, but it calls `pow`, so that every start of the binary would load the
//! C maths library. That takes 60 µs (890 µs to 950 µs for a small program), or 6% of a hook call.

use std::io::{self, IsTerminal, Write};

pub struct Progress {
    /// In bytes. It is 0 when the length is not known.
    total: u64,
    done: u64,
    /// The number of MiB that the line shows, if it is there.
    shown: Option<u64>,
    is_watched: bool,
}

impl Progress {
    pub fn new(total: u64) -> Progress {
        Progress { total, done: 0, shown: None, is_watched: io::stderr().is_terminal() }
    }

    pub fn advance(&mut self, bytes: usize) -> io::Result<()> {
        self.done += bytes as u64;
        let done = self.done >> 20;
        match self.total.div_ceil(1 << 20) {
            _ if !self.is_watched || self.shown.replace(done) == Some(done) => Ok(()),
            0 => write!(io::stderr(), "\r{done} MiB"),
            total => write!(io::stderr(), "\r{done} of {total} MiB"),
        }
    }

    /// Takes the line away, so that other output can follow.
    pub fn clear(&mut self) -> io::Result<()> {
        self.shown.take().map_or(Ok(()), |_| write!(io::stderr(), "\r{:40}\r", ""))
    }
}
