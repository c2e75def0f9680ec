//! Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

/// Who reads the escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    AnsiQuotes,
    Format,
    /// `echo -e` and `printf %b`: octal starts with `\0`, and `\c` ends the output.
    Echo,
}

/// Decoded text.
#[derive(Debug)]
pub(crate) struct Decoded {
    pub text: String,
    /// `text` ends early: at `echo`'s `\c`, or at an escape for a NUL, which no word can hold.
    pub is_cut_short: bool,
}

pub(crate) fn decode(text: &str, dialect: Dialect) -> Decoded {
    let mut bytes = Vec::with_capacity(text.len());
    let (mut rest, mut is_cut_short) = (text.as_bytes(), false);
    while let Some(at) = memchr::memchr(b'\\', rest).filter(|at| at + 1 < rest.len()) {
        bytes.extend_from_slice(&rest[..at]);
        let (letter, whole) = (rest[at + 1], &rest[at + 1..]);
        rest = &rest[at + 2..];
        let byte = match (letter, dialect) {
            (b'\'' | b'"' | b'?', Dialect::AnsiQuotes | Dialect::Format) => Some(letter),
            (b'0', Dialect::Echo) => Some(number(&mut rest, 8, 3).unwrap_or(0) as u8),
            (b'0'..=b'7', Dialect::AnsiQuotes | Dialect::Format) => {
                rest = whole;
                number(&mut rest, 8, 3).map(|code| code as u8)
            }
            (b'x', _) => number(&mut rest, 16, 2).map(|code| code as u8),
            (b'u' | b'U', _) => match number(&mut rest, 16, if letter == b'u' { 4 } else { 8 }) {
                Some(code @ 1..) => {
                    bytes.extend(
                        char::from_u32(code).unwrap_or('\u{fffd}').encode_utf8(&mut [0; 4]).bytes(),
                    );
                    continue;
                }
                other => other.map(|_| 0),
            },
            (b'c', Dialect::AnsiQuotes) => {
                rest.split_off_first().map(|&key| if key == b'?' { 0x7f } else { key & 0x1f })
            }
            (b'c', Dialect::Echo) => Some(0),
            _ => memchr::memchr(letter, b"abeEfnrtv\\")
                .map(|at| b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\"[at]),
        };
        match byte {
            Some(0) => (rest, is_cut_short) = (&[], true),
            Some(byte) => bytes.push(byte),
            None => bytes.extend([b'\\', letter]),
        }
    }
    bytes.extend_from_slice(rest);
    Decoded { text: String::from_utf8_lossy(&bytes).into_owned(), is_cut_short }
}

/// Takes up to `max_digits` digits from the start of `rest`.
fn number(rest: &mut &[u8], radix: u32, max_digits: usize) -> Option<u32> {
    let digits = rest.iter().take(max_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) =
        digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
    *rest = &rest[count..];
    (count > 0).then_some(value)
}
