//! Finding cmdscan among the hooks in a settings file.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::platform;
use crate::word::Word;
use crate::world::Context;

/// One hook in a settings file.
#[derive(Clone, Debug)]
pub(crate) struct Handler<'a> {
    pub event: &'a str,
    /// The item of the event's list: the handler itself, or the group that holds it.
    pub entry: &'a Value,
    pub entry_pointer: String,
    pub fields: &'a Value,
    pub pointer: String,
}

/// How a host starts a handler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Launch {
    Shell(String),
    Direct(Vec<String>),
}

/// Every handler in a file's `hooks`, in order.
pub(crate) fn handlers(hooks: &Value) -> Vec<Handler<'_>> {
    let mut found = Vec::new();
    for (event, entries) in hooks.as_object().into_iter().flatten() {
        for (index, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let entry_pointer = format!("/hooks/{event}/{index}");
            let handler = |fields, tail: String| Handler {
                event,
                entry,
                entry_pointer: entry_pointer.clone(),
                fields,
                pointer: format!("{entry_pointer}{tail}"),
            };
            match entry["hooks"].as_array() {
                Some(group) => found.extend(
                    group
                        .iter()
                        .enumerate()
                        .map(|(at, fields)| handler(fields, format!("/hooks/{at}"))),
                ),
                None => found.push(handler(entry, String::new())),
            }
        }
    }
    found
}

impl Handler<'_> {
    pub fn launch(&self) -> Option<Launch> {
        let keys = ["exec", "command", "bash", "powershell"];
        let text = keys.into_iter().find_map(|key| self.fields[key].as_str())?;
        Some(match self.fields["args"].as_array() {
            None => Launch::Shell(text.into()),
            Some(args) => {
                let args = args.iter().filter_map(Value::as_str);
                Launch::Direct([text].into_iter().chain(args).map(String::from).collect())
            }
        })
    }

    /// Whether it has its entry to itself.
    pub fn is_alone(&self) -> bool {
        self.entry["hooks"].as_array().is_none_or(|group| group.len() == 1)
    }
}

impl fmt::Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Launch::Shell(text) => f.write_str(text),
            Launch::Direct(argv) => f.write_str(&platform::command_line(argv)),
        }
    }
}

impl Launch {
    /// The words of the hook command, if this runs cmdscan's hook and nothing else.
    ///
    /// `program` is another name that cmdscan goes by.
    pub fn hook_argv(&self, program: &Path, context: &Context) -> Option<Vec<Word>> {
        let argv: Vec<Word> = match self {
            Launch::Direct(argv) => argv.iter().map(|word| word.as_str().into()).collect(),
            Launch::Shell(text) => {
                // PowerShell's call operator is followed by words that bash reads alike.
                let scan = crate::scan(text.strip_prefix("& ").unwrap_or(text), context);
                let mut commands = scan.commands().iter();
                let command = commands.find(|it| !matches!(it.program(), Some("exec" | "env")))?;
                commands.next().is_none().then(|| command.argv().to_vec())?
            }
        };
        let name = argv.first()?.file_name()?.rsplit('\\').next()?;
        let is_cmdscan = name.strip_suffix(".exe").unwrap_or(name) == "cmdscan"
            || program.file_name().is_some_and(|own| own == name);
        (is_cmdscan && argv.iter().any(|word| word.is("hook"))).then_some(argv)
    }
}

/// The value of `--policy` in a hook command.
pub(crate) fn named_policy(argv: &[Word]) -> Option<PathBuf> {
    let after = argv.windows(2).find(|pair| pair[0].is("--policy")).map(|pair| pair[1].clone());
    let value = after.or_else(|| argv.iter().find_map(|word| word.strip_prefix("--policy=")))?;
    value.known().map(PathBuf::from)
}
