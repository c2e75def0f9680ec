//! The notation in which tables describe a program's options.

/// A program's options, and the conventions by which it reads them.
///
/// The options are entries separated by white space. An entry is its names, joined by commas, and
/// then any of these marks, in this order:
///
/// | Mark | Meaning | Example |
/// |---|---|---|
/// | `=` | takes a value, attached or as the next word | `-u,--user=` |
/// | `=?` | may have a value, attached only | `-i,--in-place=?` |
/// | `==` | takes the next two words; the second is the value | `--rawfile==` |
/// | `@role` | what the option means to the table that lists it | `-C,--chdir=@dir` |
/// | `#group` | cancels earlier options of the same group | `--hard#mode --soft#mode` |
/// | `>a+b` | also counts as these options | `-D>--delete+--force` |
///
/// The name `-NUM` stands for a dash and digits, and a name such as `+o` for an option that starts
/// with a plus. A name with one dash and several letters, such as `-name`, is a long option.
///
/// The text is searched in place: a hook is a cold process, and has no time to build an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spec<'a> {
    pub(super) options: &'a str,
    pub(super) stops_at_operand: bool,
    pub(super) abbreviates: bool,
    pub(super) negates: bool,
    pub(super) bundles: bool,
    pub(super) short_equals: bool,
}

impl<'a> Spec<'a> {
    /// Short options bundle, long ones are spelt out, and options may follow operands.
    pub const fn new(options: &'a str) -> Self {
        Spec {
            options,
            stops_at_operand: false,
            abbreviates: false,
            negates: false,
            bundles: true,
            short_equals: false,
        }
    }

    /// `getopt_long`: as [`Spec::new`], and a long option may be cut to a unique prefix.
    pub const fn gnu(options: &'a str) -> Self {
        Spec { abbreviates: true, ..Spec::new(options) }
    }

    /// git's `parse-options`: as [`Spec::gnu`], with [`Spec::negatable`].
    pub const fn git(options: &'a str) -> Self {
        Spec::gnu(options).negatable()
    }

    /// Go's pflag and Rust's clap: as [`Spec::new`], and `-o=x` gives `x`.
    pub const fn pflag(options: &'a str) -> Self {
        Spec { short_equals: true, ..Spec::new(options) }
    }

    /// Go's `flag`: nothing bundles, and `-name` and `--name` are the same. List them as `-name`.
    pub const fn single_dash(options: &'a str) -> Self {
        Spec { bundles: false, ..Spec::new(options) }
    }

    /// Everything from the first operand on is an operand.
    pub const fn stop_at_operand(self) -> Self {
        Spec { stops_at_operand: true, ..self }
    }

    /// `--no-x` cancels `--x`, and `--x` cancels an option that is listed as `--no-x`.
    pub const fn negatable(self) -> Self {
        Spec { negates: true, ..self }
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition<'a>> + use<'a> {
        self.options.split_ascii_whitespace().map(Definition)
    }

    /// The option that has exactly this name, dashes included.
    pub fn find(&self, name: &str) -> Option<Definition<'a>> {
        self.starting_with(name)
            .find(|(_, full)| full.len() == name.len())
            .map(|(definition, _)| definition)
    }

    /// Each name that starts with `prefix`, with its option.
    pub(super) fn starting_with(
        &self,
        prefix: &str,
    ) -> impl Iterator<Item = (Definition<'a>, &'a str)> {
        let (text, bytes) = (self.options, self.options.as_bytes());
        let last = prefix.bytes().next_back().unwrap_or(b' ');
        memchr::memchr_iter(last, bytes).filter_map(move |end| {
            let at = (end + 1)
                .checked_sub(prefix.len())
                .filter(|&at| bytes[at..].starts_with(prefix.as_bytes()))?;
            if at > 0 && bytes[at - 1] != b',' && !bytes[at - 1].is_ascii_whitespace() {
                return None;
            }
            let start =
                bytes[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1);
            let definition = Definition(text[start..].split_ascii_whitespace().next()?);
            let name = definition.split().0.get(at - start..)?.split(',').next()?;
            (name.len() >= prefix.len()).then_some((definition, name))
        })
    }
}

/// One entry of a [`Spec`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Definition<'a>(&'a str);

/// What follows an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Nothing,
    AttachedValue,
    Value,
    TwoValues,
}

impl<'a> Definition<'a> {
    /// The names and the marks. `-#` and `-@` are names, so marks start at the third byte at the earliest.
    fn split(self) -> (&'a str, &'a str) {
        let bytes = self.0.as_bytes();
        let is_mark = |at: usize| {
            b"=@#>".contains(&bytes[at]) && !(bytes[at - 1] == b'-' && bytes[at - 2] == b',')
        };
        self.0.split_at((2..bytes.len()).find(|&at| is_mark(at)).unwrap_or(bytes.len()))
    }

    fn mark(self, sign: char) -> Option<&'a str> {
        self.split().1.split_once(sign)?.1.split(['#', '>']).next()
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.split().0.split(',')
    }

    /// The last of its names, which by convention is the long one.
    pub fn name(self) -> &'a str {
        self.names().last().unwrap_or(self.0)
    }

    pub fn is(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn takes(self) -> Takes {
        match self.split().1.as_bytes() {
            [b'=', b'?', ..] => Takes::AttachedValue,
            [b'=', b'=', ..] => Takes::TwoValues,
            [b'=', ..] => Takes::Value,
            _ => Takes::Nothing,
        }
    }

    pub fn role(self) -> Option<&'a str> {
        self.mark('@')
    }

    pub fn group(self) -> Option<&'a str> {
        self.mark('#')
    }

    /// The names of the options that this one also counts as.
    pub fn implies(self) -> impl Iterator<Item = &'a str> {
        self.mark('>').into_iter().flat_map(|names| names.split('+'))
    }
}
