//! Finding a name in a table that needs no setting up.

/// Whether `name` is one of the blank-separated `names`.
pub(crate) fn is_among(name: &str, names: &str) -> bool {
    // Most names are not, and one search says so sooner than a comparison with each.
    names.contains(name) && names.split_ascii_whitespace().any(|own| own == name)
}

/// FNV-1a of the start of `name`.
pub(crate) const fn quick_hash(name: &str) -> u32 {
    let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
    while at < name.len() && at < 32 {
        hash = (hash ^ name.as_bytes()[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

/// Turns away at once most names that a table lacks. It has one bit for each hash.
pub(crate) struct Sieve([u64; 128]);

impl Sieve {
    pub const fn of(mut names: &[&str]) -> Sieve {
        let mut sieve = Sieve([0; _]);
        while let [name, rest @ ..] = names {
            let (word, bit) = sieve.place(name);
            sieve.0[word] |= bit;
            names = rest;
        }
        sieve
    }

    /// Always true for a name that it was made of.
    pub fn passes(&self, name: &str) -> bool {
        let (word, bit) = self.place(name);
        self.0[word] & bit != 0
    }

    const fn place(&self, name: &str) -> (usize, u64) {
        let hash = quick_hash(name) as usize;
        (hash / 64 % self.0.len(), 1 << (hash % 64))
    }
}
