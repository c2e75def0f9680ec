//! The notation in which tables describe a program's options.

/// A program's options, and the conventions by which it reads them.
///
/// The options are entries separated by white space. An entry is its names, joined by commas, and
/// then any of these suffixes, in this order:
///
/// | Suffix | Meaning | Example |
/// |---|---|---|
/// | `=` | takes a value, attached or as the next word | `-u,--user=` |
/// | `=?` | may have a value, attached only | `-i,--in-place=?` |
/// | `==` | takes the next two words; the second is the value | `--rawfile==` |
/// | `@role` | what the option means; `+` joins several | `-C,--chdir=@dir` |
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
    pub(super) boolean_words: bool,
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
            boolean_words: false,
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

    /// As in npm, a flag takes a `true` or `false` after it as its value, and `--color` an `always`.
    pub const fn with_boolean_words(self) -> Self {
        Spec { boolean_words: true, ..self }
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition<'a>> + use<'a> {
        self.options.split_ascii_whitespace().map(Definition::at_start_of)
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
            let definition = Definition::at_start_of(&text[start..]);
            let name = definition.names.get(at - start..)?.split([',']).next()?;
            (name.len() >= prefix.len()).then_some((definition, name))
        })
    }
}

/// One entry of a [`Spec`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Definition<'a> {
    names: &'a str,
    suffixes: &'a str,
}

/// What follows an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Nothing,
    AttachedValue,
    Value,
    TwoValues,
}

impl<'a> Definition<'a> {
    /// The entry at the start of `text`. `-#` and `-@` are names, so no suffix follows a name's dash.
    fn at_start_of(text: &'a str) -> Definition<'a> {
        let bytes = text.as_bytes();
        let entry = &text[..bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len())];
        let is_sign = |&at: &usize| {
            matches!(bytes[at], b'=' | b'@' | b'#' | b'>') && &bytes[at - 2..at] != b",-"
        };
        let (names, suffixes) =
            entry.split_at((2..entry.len()).find(is_sign).unwrap_or(entry.len()));
        Definition { names, suffixes }
    }

    fn suffix(self, sign: char) -> Option<&'a str> {
        self.suffixes.split_once([sign])?.1.split(['#', '>']).next()
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.names.split([','])
    }

    /// The last of its names, which by convention is the long one.
    pub fn name(self) -> &'a str {
        self.names().last().unwrap_or(self.names)
    }

    pub fn is(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn takes(self) -> Takes {
        match self.suffixes.as_bytes() {
            [b'=', b'?', ..] => Takes::AttachedValue,
            [b'=', b'=', ..] => Takes::TwoValues,
            [b'=', ..] => Takes::Value,
            _ => Takes::Nothing,
        }
    }

    /// Its roles, joined by `+`.
    pub fn role(self) -> Option<&'a str> {
        self.suffix('@')
    }

    pub fn has_role(self, role: &str) -> bool {
        self.role().is_some_and(|roles| roles.split(['+']).any(|own| own == role))
    }

    pub fn group(self) -> Option<&'a str> {
        self.suffix('#')
    }

    /// The names of the options that this one also counts as.
    pub fn implies(self) -> impl Iterator<Item = &'a str> {
        self.suffix('>').into_iter().flat_map(|names| names.split(['+']))
    }
}
