//! Finding cmdscan among the hooks in a settings file.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use cmdscan::{Command, Context, Piece, Route, Word};
use serde_json::Value;

use super::hosts::command_line;

/// One hook in a settings file.
#[derive(Clone, Debug)]
pub struct Handler<'a> {
    pub event: &'a str,
    /// The item of the event's list: the handler itself, or the group that holds it.
    pub entry: &'a Value,
    pub entry_pointer: String,
    pub fields: &'a Value,
    pub pointer: String,
}

/// How a host starts a handler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Launch {
    Shell(String),
    Direct(Vec<String>),
}

/// Every handler in a file's `hooks`, in order.
pub fn handlers(hooks: &Value) -> Vec<Handler<'_>> {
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
            let member = |(at, fields)| handler(fields, format!("/hooks/{at}"));
            match entry["hooks"].as_array() {
                Some(group) => found.extend(group.iter().enumerate().map(member)),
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
            Launch::Direct(argv) => f.write_str(&command_line(argv)),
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
                let scan = cmdscan::scan(text.strip_prefix("& ").unwrap_or(text), context);
                // The scan allows for `--host copilot` being a program that cmdscan runs.
                let is_guess =
                    |it: &&Command| it.via().iter().any(|via| via.route() == Route::Arguments);
                let mut commands = scan.commands().iter().filter(|it| !is_guess(it));
                let command = commands.find(|it| !matches!(it.program(), Some("exec" | "env")))?;
                commands.next().is_none().then(|| command.argv().to_vec())?
            }
        };
        let Piece::Text(path) = argv.first()?.pieces().last()? else { return None };
        let name = path.rsplit(['/', '\\']).next()?;
        let is_cmdscan = name.strip_suffix(".exe").unwrap_or(name) == "cmdscan"
            || program.file_name().is_some_and(|own| own == name);
        // A misspelt subcommand counts as `hook`, so that `install` corrects it.
        let cli = crate::Cli::command();
        let mut words = argv[1..].iter().filter_map(Word::known).filter(|it| !it.starts_with('-'));
        let subcommand = words.clone().find(|word| cli.find_subcommand(word).is_some());
        let is_hook = subcommand.map_or(words.next().is_some(), |name| name == "hook");
        (is_cmdscan && is_hook).then_some(argv)
    }
}

/// The value of `--policy` in a hook command.
pub fn named_policy(argv: &[Word]) -> Option<PathBuf> {
    let after = argv.windows(2).find(|pair| pair[0].known() == Some("--policy"));
    let attached = || argv.iter().find_map(|word| word.known()?.strip_prefix("--policy="));
    after.map_or_else(attached, |pair| pair[1].known()).map(PathBuf::from)
}
