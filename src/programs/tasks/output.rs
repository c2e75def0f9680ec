//! Commands that a task file runs for their output: `$(shell …)`, backticks and `exec()`.
//!
//! Each is launched like any other line. Its output is needed at once, to go on reading the file,
//! so the simplest cases are worked out here. Any other output is an unknown value.

use super::disk::join;
use super::plan::{Plan, Planner, Site};
use super::values::{data, without_unset};
use crate::answer::{Known, Truth};
use crate::call::Call;
use crate::names::is_among;
use crate::programs;
use crate::syntax::{self, Command, Connector, Kind, Node, Part, Pipeline, Tree};
use crate::word::{HoleKind, Shape, Word};

/// Commands that print the names of files which exist.
const FILE_LISTERS: [&str; 4] = ["find ", "ls ", "git ls-files", "go list "];

impl Plan<'_> {
    /// Runs `command`, and gives its output without the final newline.
    pub fn capture(&mut self, command: &Word, site: &Site) -> Known<Word> {
        if self.captured.insert((command.clone(), site.directory.clone(), self.is_in_doubt())) {
            let first = self.launches.len();
            self.run(command, site)?;
            self.launches[first..].iter_mut().for_each(|launch| launch.is_captured = true);
        }
        self.map_variants(command, |plan, command| {
            let command = without_unset(command);
            let code = command.marked().trim();
            plan.spend(4 * code.len())?;
            let tree = plan.parse(code);
            let label = format!("$({})", code.replace('\0', "…"));
            Ok(match plan.outputs(&tree, site) {
                Some(outputs) => plan.either(outputs),
                None if plan.prints_operator(&tree, site) => Word::unknown(&label),
                None if FILE_LISTERS.iter().any(|lister| code.starts_with(lister)) => {
                    Word::hole_of(HoleKind::FileList, &label, Shape::Text)
                }
                None => data(&label),
            })
        })
    }

    /// What a search of `PATH` for the program `name` may give. The name stands for its path.
    pub fn which(&self, name: &str) -> Vec<Word> {
        let directories =
            crate::fs::paths::directories_of(&self.call.env.get("PATH").unwrap_or_default());
        let has_it = |directory| self.call.files().exists(&join(directory, name)) == Truth::Yes;
        let may_fail = !directories.iter().any(has_it);
        [name.into()].into_iter().chain(may_fail.then(Word::default)).collect()
    }

    fn parse(&self, code: &str) -> Tree {
        syntax::parse(code, self.call.context().limits())
    }

    /// Whether a command that was run for its output seems to write the file `name`.
    pub fn may_have_written(&self, name: &str) -> bool {
        self.captured.iter().any(|(command, ..)| {
            let Some((before, _)) = command.marked().rsplit_once(name) else { return false };
            before.trim_end().ends_with('>')
                || before.split_whitespace().any(|word| is_among(word, "touch mkdir cp mv ln tee"))
        })
    }

    /// What `probe && echo a || echo b` may print, if the probes print nothing.
    fn outputs(&self, tree: &Tree, site: &Site) -> Option<Vec<Word>> {
        let ([statement], []) = (&tree.list.statements[..], &tree.errors[..]) else { return None };
        let mut outputs = Vec::new();
        let is_same_chain = |_: &Pipeline, next: &Pipeline| next.connector == Some(Connector::And);
        for chain in statement.pipelines.chunk_by(is_same_chain) {
            let (last, probes) = chain.split_last()?;
            let [command] = &last.stages[..] else { return None };
            probes.iter().flat_map(|probe| probe.stages.last()).all(is_silent).then_some(())?;
            outputs.extend(self.outputs_of(command, site)?);
        }
        // If the last probe fails, nothing is printed.
        let may_fail = statement.pipelines.last()?.connector == Some(Connector::And);
        outputs.extend(may_fail.then(Word::default));
        Some(outputs)
    }

    /// What a simple command may print, if that is known.
    fn outputs_of(&self, command: &Command, site: &Site) -> Option<Vec<Word>> {
        let Kind::Simple { assignments, words } = &command.kind else { return None };
        let is_plain = command.redirects.iter().all(|own| own.descriptor.as_deref() == Some("2"));
        let argv: Option<Vec<_>> = words.iter().map(|word| literal(word, site)).collect();
        let argv = argv.filter(|_| is_plain && assignments.is_empty())?;
        let output = match argv.iter().map(Word::known).collect::<Option<Vec<_>>>()?[..] {
            ["sh", "-c", code] => return self.outputs(&self.parse(code), site),
            ["pwd"] | ["pwd", "-P"] => site.directory.clone(),
            ["echo", first, ..] if !first.starts_with('-') => {
                Some(Word::join(&argv[1..], " ")).filter(|text| !text.marked().contains('\\'))?
            }
            ["which", name] | ["command", "-v", name] | ["type", "-p" | "-P", name] => {
                return Some(self.which(name));
            }
            _ => {
                let call = Call { argv, cwd: site.directory.clone(), ..self.call.clone() };
                programs::output(&call, self.disk).filter(|output| !output.has_open_hole())?
            }
        };
        Some(vec![output.slice(..output.marked().trim_end_matches('\n').len())])
    }

    /// Whether `tree` is seen to print `;`, `&` or `|`, from an `echo` or from a file.
    fn prints_operator(&self, tree: &Tree, site: &Site) -> bool {
        // The `;` of a colour code, as in `[0;31m`, is followed by no command.
        let has_operator = |text: &str| {
            let starts_command = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_digit());
            text.split([';', '&', '|']).skip(1).any(starts_command)
        };
        let prints = |pipeline: &Pipeline| {
            for command in pipeline.stages.iter().rev() {
                let mut words = words_of(command).iter();
                match words.next().and_then(syntax::Word::bare).unwrap_or("") {
                    "echo" | "printf" => {
                        return words.flat_map(|word| word.unquoted()).any(|t| has_operator(&t));
                    }
                    "sh" | "bash" => {
                        let code =
                            words.last().and_then(syntax::Word::unquoted).unwrap_or_default();
                        return self.prints_operator(&self.parse(&code), site);
                    }
                    "cat" | "head" | "tail" | "sort" | "uniq" | "tr" | "tee" => {
                        let texts = self.outputs_of(command, site).unwrap_or_default();
                        if texts.iter().any(|text| has_operator(text.marked())) {
                            return true;
                        }
                    }
                    // Any other program picks from its input.
                    _ => break,
                }
            }
            false
        };
        tree.nodes().any(|node| matches!(node, Node::Pipeline(pipeline) if prints(pipeline)))
    }
}

fn words_of(command: &Command) -> &[syntax::Word] {
    if let Kind::Simple { words, .. } = &command.kind { words } else { &[] }
}

/// The value of a word in which the shell has nothing to expand, or of `$PWD`.
fn literal(word: &syntax::Word, site: &Site) -> Option<Word> {
    let is_pattern =
        |part: &Part| matches!(part, Part::Text(text) if text.contains(['*', '?', '~']));
    match word.parts() {
        [Part::Parameter(own)] if own.name == "PWD" && own.operator.is_none() => {
            Some(site.directory.clone())
        }
        parts if parts.iter().any(is_pattern) => None,
        _ => word.unquoted().map(Word::from),
    }
}

fn is_silent(command: &Command) -> bool {
    let is_discarded = command.redirects.iter().any(|redirect| {
        redirect.descriptor.is_none() && redirect.word().bare() == Some("/dev/null")
    });
    is_discarded || matches!(words_of(command).first().and_then(|w| w.bare()), Some("test" | "["))
}
