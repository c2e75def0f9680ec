//! Keeps deep nesting from overflowing the caller's stack.

/// Runs `work`, which is `depth` levels deep, on a new stack if little is left of this one.
#[inline]
pub(crate) fn with_room<T>(depth: usize, work: impl FnOnce() -> T) -> T {
    /// Finding the end of the stack takes system calls, and real commands never get this deep.
    const SHALLOW: usize = 12;
    const NEEDED: usize = 512 << 10;
    if depth < SHALLOW { work() } else { stacker::maybe_grow(NEEDED, 4 * NEEDED, work) }
}
