//! A line on the terminal that says how much of the input is done.
//!
//! A progress-bar library would link the C maths library, which every hook call would then load.

use std::cell::Cell;
use std::io::{self, IsTerminal, Read, Write};

pub struct Progress {
    /// `None` when nobody is watching.
    total: Option<u64>,
    done: Cell<u64>,
    /// The number of MiB that the line shows, if it is there.
    shown: Cell<Option<u64>>,
}

impl Progress {
    /// `total` is 0 when the length is not known.
    pub fn new(total: u64) -> Progress {
        Progress {
            total: io::stderr().is_terminal().then_some(total),
            done: Cell::new(0),
            shown: Cell::new(None),
        }
    }

    /// `input`, with what is read from it counted.
    pub fn counting<'a>(&'a self, input: impl Read + 'a) -> impl Read + 'a {
        Counting(input, self)
    }

    /// Takes the line away, so that other output can follow. It says whether anybody is watching.
    pub fn clear(&self) -> io::Result<bool> {
        if self.shown.take().is_some() {
            write!(io::stderr(), "\r{:40}\r", "")?;
        }
        Ok(self.total.is_some())
    }

    fn advance(&self, bytes: usize) -> io::Result<()> {
        self.done.set(self.done.get() + bytes as u64);
        let done = self.done.get() >> 20;
        let Some(total) = self.total else { return Ok(()) };
        if self.shown.replace(Some(done)) == Some(done) {
            return Ok(());
        }
        let whole = total.div_ceil(1 << 20);
        match (self.done.get() * 100).checked_div(total) {
            Some(percent) => write!(io::stderr(), "\r{done} of {whole} MiB, {percent}%"),
            None => write!(io::stderr(), "\r{done} MiB"),
        }
    }
}

struct Counting<'a, R>(R, &'a Progress);

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1.advance(bytes).map(|()| bytes)
    }
}
