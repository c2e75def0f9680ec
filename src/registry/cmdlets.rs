//! The table in `registry/cmdlets.txt`, and PowerShell's rules for binding arguments to parameters.

use std::sync::LazyLock;

use foldhash::HashMap;
use gix_glob::wildmatch;
use smol_str::SmolStr;

use crate::word::Word;

/// What some cmdlets, operators or methods take and do.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cmdlet {
    /// If there are none, it takes any, and all values are its `Arguments`.
    pub parameters: Vec<Parameter<'static>>,
    /// Each with its condition.
    forms: Vec<(&'static str, &'static str)>,
}

/// A parameter, as declared by `LiteralPath,LP=@path>Path`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter<'a> {
    names: &'a str,
    roles: &'a str,
    /// The name that its values are kept under.
    pub key: &'a str,
    pub is_switch: bool,
}

/// One argument of a command, once it has been worked out.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    /// `-Name`, without the dash.
    Name(SmolStr),
    /// `-Name:value`, or one value of a splatted hash table.
    Named(SmolStr, Word),
    /// A value, or the elements of an array.
    Values(Vec<Word>),
    /// What is splatted, if that is not known.
    Unknown,
}

/// The values of the parameters that were given. A switch that is on has one.
#[derive(Debug, Default)]
pub(crate) struct Bound<'a> {
    pub given: Vec<(Parameter<'a>, Vec<Word>)>,
    /// The arguments that no parameter took.
    pub left: Vec<Word>,
    /// It is not clear which parameter an argument is for.
    pub is_doubtful: bool,
}

#[derive(Default)]
struct Table {
    entries: Vec<Cmdlet>,
    /// By lower-case name or alias: the main name and the entry.
    names: HashMap<String, (&'static str, usize)>,
    globs: Vec<(String, usize)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let (mut table, mut is_in_names) = (Table::default(), false);
    let lines = include_str!("../../registry/cmdlets.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let starts_entry = !std::mem::replace(&mut is_in_names, !line.starts_with(' '));
        if is_in_names && starts_entry {
            table.entries.push(Cmdlet::default());
        }
        table.read(line);
    }
    table
});

impl Table {
    fn read(&mut self, line: &'static str) {
        let at = self.entries.len() - 1;
        if let Some(declared) = line.strip_prefix("  takes ") {
            self.entries[at].parameters.extend(declared.split(' ').map(Parameter::new));
        } else if let Some(parts) = line.strip_prefix("  with ") {
            for part in parts.split(' ') {
                let Cmdlet { parameters, forms } = self.entries[self.names[part].1].clone();
                self.entries[at].parameters.extend(parameters);
                self.entries[at].forms.extend(forms);
            }
        } else if let Some((condition, form)) = line.split_once(" =>") {
            self.entries[at].forms.push((condition.trim(), form.trim()));
        } else {
            for names in line.split(' ') {
                let main = names.split(',').next().unwrap_or(names);
                // In a type's name, the brackets stand for themselves.
                if names.contains('*') || names.starts_with('-') && names.contains('[') {
                    self.globs.push((
                        names.replacen('[', r"\[", usize::from(names.starts_with('['))),
                        at,
                    ));
                }
                self.names.extend(names.split(',').map(|it| (it.to_ascii_lowercase(), (main, at))));
            }
        }
    }
}

/// The main name and the entry of the lower-case `name`.
pub(crate) fn find(name: &str) -> Option<(&str, &'static Cmdlet)> {
    let Table { entries, names, globs } = &*TABLE;
    let fits = |glob: &str| wildmatch(glob.into(), name.into(), wildmatch::Mode::empty());
    let by_glob = || globs.iter().find(|(glob, _)| fits(glob)).map(|&(_, at)| (name, at));
    let (main, at) = names.get(name).copied().or_else(by_glob)?;
    Some((main, &entries[at]))
}

impl Cmdlet {
    pub fn bind(&self, arguments: &[Argument]) -> Bound<'static> {
        match &self.parameters[..] {
            [] => Bound {
                given: Bound::new(&[Parameter::new("Arguments=@rest")], arguments).given,
                ..Bound::default()
            },
            parameters => Bound::new(parameters, arguments),
        }
    }

    /// Whether it describes a program of Windows, such as `robocopy`.
    pub fn is_program(&self) -> bool {
        self.parameters.iter().any(|it| it.has_role("slashed"))
    }

    /// The first form whose condition holds: `Name` is given, or with `Name=glob` has such a value.
    pub fn form(&self, bound: &Bound) -> &'static str {
        let holds = |condition: &str| match condition.split_once('=') {
            Some((name, glob)) => bound.values(name).any(|value| {
                wildmatch(glob.into(), value.marked().into(), wildmatch::Mode::IGNORE_CASE)
            }),
            None => condition.is_empty() || bound.has(condition),
        };
        self.forms.iter().find(|(condition, _)| holds(condition)).map_or("", |(_, form)| form)
    }
}

impl<'a> Parameter<'a> {
    pub fn new(declared: &'a str) -> Parameter<'a> {
        let (declared, key) = declared.split_once('>').unwrap_or((declared, ""));
        let (names, roles) = declared.split_once('=').unwrap_or((declared, ""));
        let key = if key.is_empty() { names.split(',').next().unwrap_or(names) } else { key };
        Parameter { names, roles, key, is_switch: !declared.contains('=') }
    }

    pub fn has_role(self, role: &str) -> bool {
        self.roles.split(['@', '+']).any(|own| own == role)
    }

    /// The same parameter, given by its position if it has no name before it.
    pub fn positional(self) -> Parameter<'a> {
        Parameter { roles: if self.is_switch { "" } else { "operand" }, ..self }
    }
}

impl<'a> Bound<'a> {
    /// Binds `arguments` by name, by any start of a name that is unique, and then by position.
    pub fn new(parameters: &[Parameter<'a>], arguments: &[Argument]) -> Bound<'a> {
        let (mut bound, mut operands) = (Bound::default(), Vec::new());
        let mut arguments = arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            let (name, value) = match argument {
                Argument::Name(name) => (name.as_str(), None),
                Argument::Named(name, value) => (name.as_str(), Some(vec![value.clone()])),
                Argument::Values(values) => {
                    operands.push(values);
                    continue;
                }
                Argument::Unknown => {
                    bound.is_doubtful = true;
                    continue;
                }
            };
            let Some(parameter) = bound.named(parameters, name.trim_end_matches(':')) else {
                bound.left.extend(
                    [format!("-{name}").into()].into_iter().chain(value.into_iter().flatten()),
                );
                continue;
            };
            let takes_next = value.is_none() && (!parameter.is_switch || name.ends_with(':'));
            let next = arguments.next_if(|it| takes_next && matches!(it, Argument::Values(_)));
            let values = match next {
                Some(Argument::Values(values)) => values.clone(),
                _ => value.unwrap_or_else(|| vec!["True".into()]),
            };
            bound.is_doubtful |= takes_next && next.is_none();
            if !parameter.is_switch || !values.iter().all(|it| it.is("False") || it.is("0")) {
                bound.given.push((parameter, values));
            }
        }
        let rest = parameters.iter().find(|it| it.has_role("rest"));
        for values in operands {
            let is_slashed = matches!(&values[..], [only] if only.marked().rfind('/') == Some(0));
            let slashed = parameters.iter().find(|it| is_slashed && it.has_role("slashed"));
            let next = parameters.iter().find(|it| it.has_role("operand") && !bound.has(it.key));
            match slashed.or(next).or(rest) {
                Some(parameter) => bound.given.push((*parameter, values.clone())),
                None => bound.left.extend(values.iter().cloned()),
            }
        }
        bound
    }

    /// The parameter that `name` stands for. Those that every cmdlet has come last.
    fn named(&mut self, parameters: &[Parameter<'a>], name: &str) -> Option<Parameter<'a>> {
        let common = find("+common").map_or(&[][..], |(_, common)| &common.parameters);
        let is_it = |own: &str| own.eq_ignore_ascii_case(name);
        let mut all = parameters.iter().chain(common);
        let exact = all.find(|it| it.names.split(',').any(is_it));
        let starts = |it: &&Parameter| {
            it.names.split(',').any(|own| own.get(..name.len()).is_some_and(is_it))
        };
        exact.copied().or_else(|| {
            self.is_doubtful |= parameters.iter().filter(starts).count() != 1;
            parameters.iter().chain(common).find(starts).copied()
        })
    }

    pub fn has(&self, key: &str) -> bool {
        self.given.iter().any(|(parameter, _)| parameter.key == key)
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &Word> {
        self.given.iter().filter(move |(it, _)| it.key == key).flat_map(|(_, values)| values)
    }

    pub fn add(&mut self, declared: &'a str, values: Vec<Word>) {
        self.given.push((Parameter::new(declared), values));
    }
}
