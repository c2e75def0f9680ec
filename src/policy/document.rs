//! The shape of a policy file: settings, then lists of flat tables.
//!
//! It is read from TOML's events, because building a tree first costs a cold hook half as much again.

use std::borrow::Cow;

use smallvec::SmallVec;
use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::lexer::TokenKind;
use toml_parser::parser::{EventReceiver, parse_document};
use toml_parser::{ErrorSink, Expected, ParseError, Raw, Source, Span};

/// What is wrong, and at which byte.
#[derive(Debug)]
pub(super) struct Invalid {
    pub at: usize,
    pub message: String,
}

pub(super) type Checked<T = ()> = Result<T, Invalid>;

/// One `[[name]]`, or the settings at the top, whose name is empty.
#[derive(Debug, Default)]
pub(super) struct Table<'a> {
    pub name: Text<'a>,
    pub fields: Vec<Field<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Field<'a> {
    pub key: Text<'a>,
    /// A single value is a list of one.
    pub values: SmallVec<[Text<'a>; 2]>,
    is_list: bool,
    /// Some value is a boolean, a number or a date.
    is_unquoted: bool,
}

/// A key or a value, and where it starts.
#[derive(Debug, Default)]
pub(super) struct Text<'a> {
    pub text: Cow<'a, str>,
    pub at: usize,
}

impl Text<'_> {
    pub fn error(&self, message: impl ToString) -> Invalid {
        Invalid { at: self.at, message: message.to_string() }
    }

    /// This text is not one of the blank-separated `choices`.
    pub fn unknown(&self, kind: &str, choices: &str) -> Invalid {
        let text = self.text.to_lowercase();
        let likeness = |choice: &str| strsim::jaro_winkler(&text, choice);
        let closest = choices.split(' ').max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = match closest.filter(|choice| likeness(choice) > 0.8) {
            Some(choice) => format!("did you mean `{choice}`?"),
            None => format!("expected one of: {}", choices.replace(' ', ", ")),
        };
        self.error(format!("unknown {kind} `{}`; {hint}", self.text))
    }
}

impl<'a> Field<'a> {
    /// Its strings, of which there may be none.
    pub fn list(&self) -> Checked<&[Text<'a>]> {
        if self.is_unquoted {
            return Err(self.key.error(format!("`{}` takes text in quotes", self.key.text)));
        }
        match self.values.iter().find(|value| value.text.trim_ascii().is_empty()) {
            Some(blank) => Err(blank.error(format!("`{}` is empty", self.key.text))),
            None => Ok(&self.values),
        }
    }

    /// Its strings. An empty list would quietly switch a rule off, or on for everything.
    pub fn several(&self) -> Checked<&[Text<'a>]> {
        match self.list()? {
            [] => Err(self.key.error(format!("`{}` is an empty list", self.key.text))),
            values => Ok(values),
        }
    }

    pub fn one(&self) -> Checked<&Text<'a>> {
        match self.list()? {
            [value] if !self.is_list => Ok(value),
            _ => Err(self.key.error(format!("`{}` takes one value, not a list", self.key.text))),
        }
    }

    /// The item of `meanings` at the place that the value has among the blank-separated `names`.
    pub fn choice<T: Copy>(&self, names: &str, meanings: &[T]) -> Checked<T> {
        let value = self.one()?;
        let mut pairs = names.as_bytes().split(|&byte| byte == b' ').zip(meanings);
        let found = pairs.find(|(name, _)| *name == value.text.as_bytes());
        found.map(|(_, meaning)| *meaning).ok_or_else(|| value.unknown(&self.key.text, names))
    }
}

impl Table<'_> {
    pub fn lacks(&self, key: &str, example: &str) -> Invalid {
        self.name.error(format!("this {} needs a line such as {key} = {example}", self.name.text))
    }
}

/// Calls `accept` with each table of `text`, and stops at the first fault.
pub(super) fn read<'a>(text: &'a str, accept: &mut dyn FnMut(&Table<'a>) -> Checked) -> Checked {
    let mut reader = Reader {
        text,
        accept,
        table: Table::default(),
        outer: None,
        place: Place::Line,
        error: None,
    };
    let mut invalid: Option<ParseError> = None;
    // A few lines at a time, since each page of tokens would be a page fault.
    const BATCH: usize = 96;
    let (mut tokens, mut depth) = (Vec::with_capacity(BATCH * 3 / 2), 0);
    for token in Source::new(text).lex() {
        tokens.push(token);
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth -= 1,
            TokenKind::Newline if depth != 0 || tokens.len() < BATCH => {}
            TokenKind::Newline | TokenKind::Eof => {
                parse_document(&tokens, &mut reader, &mut invalid);
                tokens.clear();
            }
            _ => {}
        }
    }
    reader.finish_table();
    // What follows a syntax error may have been misread, so that error comes first.
    invalid.map(|error| syntax_error(&error)).or(reader.error).map_or(Ok(()), Err)
}

fn syntax_error(error: &ParseError) -> Invalid {
    let expected = error.expected().unwrap_or_default().iter().filter_map(|item| match item {
        Expected::Literal("\n") => Some("a new line".into()),
        Expected::Literal(text) => Some(format!("`{text}`")),
        Expected::Description(text) => Some(text.to_string()),
        _ => None,
    });
    let mut message = format!("not valid TOML: {}", error.description());
    for (index, item) in expected.enumerate() {
        message += if index == 0 { "; expected " } else { " or " };
        message += &item;
    }
    Invalid { at: error.unexpected().or(error.context()).map_or(0, |span| span.start()), message }
}

struct Reader<'a, 'b> {
    text: &'a str,
    accept: &'b mut dyn FnMut(&Table<'a>) -> Checked,
    table: Table<'a>,
    /// The settings, while a table of `rule = [{ … }]` is being read.
    outer: Option<Table<'a>>,
    place: Place,
    error: Option<Invalid>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Line,
    Header,
    /// In `[name]`, where `[[name]]` was meant.
    SingleHeader,
    List,
}

impl<'a> Reader<'a, '_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>) -> bool {
        self.error.get_or_insert_with(|| Invalid { at: span.start(), message: message.into() });
        false
    }

    fn finish_table(&mut self) {
        if self.error.is_none() {
            self.error = (self.accept)(&self.table).err();
        }
        self.table.fields.clear();
    }

    fn raw(&self, span: Span, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(self.text.get(span.start()..span.end()).unwrap_or(""), encoding, span)
    }
}

impl EventReceiver for Reader<'_, '_> {
    fn std_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.finish_table();
        self.place = Place::SingleHeader;
    }

    fn array_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.finish_table();
        self.place = Place::Header;
    }

    fn inline_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        let is_listed = self.place == Place::List && self.table.name.text.is_empty();
        let Some(field) = self.table.fields.last().filter(|_| is_listed) else {
            return self.refuse(span, "expected text or a list of texts, not a table");
        };
        let name = Text { text: field.key.text.clone(), at: span.start() };
        self.outer = Some(std::mem::replace(&mut self.table, Table { name, fields: Vec::new() }));
        self.place = Place::Line;
        true
    }

    fn inline_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        if let Some(outer) = self.outer.take() {
            self.finish_table();
            (self.table, self.place) = (outer, Place::List);
        }
    }

    fn array_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        if std::mem::replace(&mut self.place, Place::List) == Place::List {
            return self.refuse(span, "expected text, not a list within a list");
        }
        self.table.fields.last_mut().map(|field| field.is_list = true).is_some()
    }

    fn array_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.place = Place::Line;
    }

    fn simple_key(&mut self, span: Span, encoding: Option<Encoding>, errors: &mut dyn ErrorSink) {
        let mut key = Text { text: Cow::Borrowed(""), at: span.start() };
        match self.raw(span, encoding) {
            // A bare name that is not valid TOML is no name of ours either.
            raw if encoding.is_none() => key.text = raw.as_str().into(),
            raw => raw.decode_key(&mut key.text, errors),
        }
        match std::mem::replace(&mut self.place, Place::Line) {
            _ if key.text.is_empty() => _ = self.refuse(span, "this name is empty"),
            Place::Header => self.table.name = key,
            Place::SingleHeader => {
                let name = key.text;
                self.refuse(span, format!("`[{name}]` needs double brackets, as in `[[rule]]`"));
            }
            // No table has this many keys, so one of them is at fault already.
            _ if self.table.fields.len() > 64 => self.finish_table(),
            _ if self.table.fields.iter().any(|field| field.key.text == key.text) => {
                self.refuse(
                    span,
                    format!("`{}` is given twice; use a list, or start a new table", key.text),
                );
            }
            _ => self.table.fields.push(Field { key, ..Field::default() }),
        }
    }

    fn key_sep(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.refuse(span, "no name in a policy has a dot");
    }

    fn scalar(&mut self, span: Span, encoding: Option<Encoding>, errors: &mut dyn ErrorSink) {
        let mut value = Text { text: Cow::Borrowed(""), at: span.start() };
        let raw = self.raw(span, encoding);
        let plain = raw.as_str().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let kind = match plain
            .filter(|text| encoding == Some(Encoding::BasicString) && !text.contains('\\'))
        {
            Some(text) => {
                value.text = text.into();
                ScalarKind::String
            }
            None => raw.decode_scalar(&mut value.text, errors),
        };
        if let Some(field) = self.table.fields.last_mut() {
            field.is_unquoted |= kind != ScalarKind::String;
            field.values.push(value);
        }
    }
}
