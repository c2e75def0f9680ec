//! The structure of a text, with each command as it will really run under the place that runs it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use cmdscan::syntax::{self, Connector, Kind, List, Node};
use cmdscan::{Class, Command, Mask, Route, Scan, Span, Word, shortened};

use super::rows::{ASIDE, CLASS, COMMAND, DOUBT, FACT, Row, STRUCTURE, paint};
use crate::output::counted;
use crate::source::shown;

/// More of a word or of a list of files would not be read.
const MAX_TEXT_LENGTH: usize = 100;
const MAX_FILES: usize = 6;

pub fn of(scan: &Scan, source: &str) -> Vec<Row> {
    let mut commands: BTreeMap<Span, Vec<&Command>> = BTreeMap::new();
    scan.commands()
        .iter()
        .for_each(|command| commands.entry(command.span()).or_default().push(command));
    let start = scan.context().directory().and_then(|directory| directory.to_str());
    let mut outline = Outline { source, start, commands, mask: scan.mask() };
    let mut rows = outline.list(&scan.tree().list);
    // Commands in rewritten text, such as escaped backticks, have the span of the whole of it.
    while let Some((&span, _)) = outline.commands.first_key_value() {
        rows.extend(outline.run_at(span));
    }
    rows
}

struct Outline<'a> {
    source: &'a str,
    /// The directory that goes without saying.
    start: Option<&'a str>,
    mask: Mask,
    /// Those not shown yet.
    commands: BTreeMap<Span, Vec<&'a Command>>,
}

fn heading(text: impl std::fmt::Display, children: Vec<Row>) -> Row {
    Row { text: paint(STRUCTURE, text), children, ..Row::default() }
}

impl Outline<'_> {
    fn written(&self, span: Span) -> String {
        shortened(&shown(&self.source[span.range()]), MAX_TEXT_LENGTH)
    }

    fn hidden(&self, fact: impl std::fmt::Display) -> String {
        self.mask.hide(&fact.to_string()).into_owned()
    }

    fn list(&mut self, list: &List) -> Vec<Row> {
        list.nodes().flat_map(|node| self.rows(node)).collect()
    }

    fn below(&mut self, node: Node) -> Vec<Row> {
        node.children().into_iter().flat_map(|child| self.rows(child)).collect()
    }

    fn rows(&mut self, outer: Node) -> Vec<Row> {
        let node = outer.innermost();
        let mut rows = match node {
            Node::Statement(statement) => vec![heading(
                if statement.background { "in the background" } else { "list" },
                self.below(node),
            )],
            Node::Pipeline(pipeline) => vec![heading(
                if pipeline.negated { "negated pipeline" } else { "pipeline" },
                self.below(node),
            )],
            Node::Command(command) => self.command(command),
            Node::Substitution(substitution) => {
                let mut children = self.below(node);
                children.extend(self.run_at(substitution.span));
                vec![heading("substitution", children)]
            }
            Node::Redirect(redirect) if node.code() == "heredoc" => {
                let lines = self.source[redirect.word().span.range()].lines().count();
                vec![heading(
                    format!("heredoc, {}", counted(lines as u64, "line")),
                    self.below(node),
                )]
            }
            _ => self.below(node),
        };
        if let (Node::Pipeline(syntax::Pipeline { connector: Some(connector), .. }), Some(first)) =
            (outer, rows.first_mut())
        {
            first.text.insert_str(
                0,
                &paint(STRUCTURE, if *connector == Connector::And { "&& " } else { "|| " }),
            );
        }
        rows
    }

    fn command(&mut self, command: &syntax::Command) -> Vec<Row> {
        let node = Node::Command(command);
        let mut row = match &command.kind {
            Kind::Simple { .. } => return self.simple(command),
            Kind::If { branches, otherwise } => {
                let mut parts = Vec::new();
                for branch in branches {
                    parts.extend([
                        heading("test", self.list(&branch.condition)),
                        heading("then", self.list(&branch.body)),
                    ]);
                }
                parts.extend(otherwise.iter().map(|list| heading("else", self.list(list))));
                heading("if", parts)
            }
            Kind::While(branch) | Kind::Until(branch) => heading(
                node.code(),
                vec![
                    heading("test", self.list(&branch.condition)),
                    heading("do", self.list(&branch.body)),
                ],
            ),
            Kind::Case { subject, arms } => {
                let mut parts = self.rows(Node::Word(subject));
                for arm in arms {
                    let patterns: Vec<_> =
                        arm.patterns.iter().map(|pattern| self.written(pattern.span)).collect();
                    let mut children: Vec<_> = arm
                        .patterns
                        .iter()
                        .flat_map(|pattern| self.rows(Node::Word(pattern)))
                        .collect();
                    children.extend(self.list(&arm.body));
                    parts.push(heading(format!("{})", patterns.join("|")), children));
                }
                heading(format!("case {}", self.written(subject.span)), parts)
            }
            _ => {
                let text = match &command.kind {
                    Kind::For { name, .. } => {
                        format!("{} {}", node.code(), self.written(name.span))
                    }
                    Kind::Function { name, .. } => format!("function {}", shown(name)),
                    Kind::Test(_) | Kind::Arithmetic(_) => self.written(command.span),
                    _ => node.code().to_owned(),
                };
                let own =
                    node.children().into_iter().filter(|child| !matches!(child, Node::Redirect(_)));
                heading(text, own.flat_map(|child| self.rows(child)).collect())
            }
        };
        row.children.extend(
            command.redirects.iter().flat_map(|redirect| self.rows(Node::Redirect(redirect))),
        );
        row.children.extend(self.run_at(command.span));
        vec![row]
    }

    fn simple(&mut self, command: &syntax::Command) -> Vec<Row> {
        let mut rows = self.run_at(command.span);
        if rows.is_empty() {
            let assigns = matches!(&command.kind, Kind::Simple { words, .. } if words.is_empty());
            let text = format!(
                "{}{}",
                self.written(command.span),
                if assigns { "" } else { "  (not run)" }
            );
            rows.push(Row { text: paint(ASIDE, text), ..Row::default() });
        }
        rows[0].children.splice(0..0, self.below(Node::Command(command)));
        rows
    }

    /// The commands at `span`, each under the one that led to it. Repeats are shown once.
    fn run_at(&mut self, span: Span) -> Vec<Row> {
        let commands = self.commands.remove(&span).unwrap_or_default();
        let (mut roots, mut seen) = (Vec::new(), HashSet::new());
        // The last row at each level, with the length of its command's chain.
        let mut open: Vec<(usize, Row)> = Vec::new();
        let mut close = |open: &mut Vec<(usize, Row)>, depth: usize| {
            while let Some((_, row)) = open.pop_if(|(own, _)| *own >= depth) {
                open.last_mut().map_or(&mut roots, |(_, parent)| &mut parent.children).push(row);
            }
        };
        for command in commands {
            let depth = command.via().len();
            close(&mut open, depth);
            let row = self.run(command, open.last().map_or(0, |(depth, _)| *depth));
            if seen.insert((command.argv(), command.via(), row.text.clone(), row.notes.clone())) {
                open.push((depth, row));
            }
        }
        close(&mut open, 0);
        roots
    }

    /// `cwd`, as a relative path if it is near the start.
    fn directory(&self, cwd: &Word) -> String {
        let near = |(start, cwd): (&str, &str)| {
            let bases = [(Path::new(start), "."), (Path::new(start).parent()?, "..")];
            bases.into_iter().find_map(|(base, name)| {
                Some(Path::new(name).join(Path::new(cwd).strip_prefix(base).ok()?))
            })
        };
        self.start.zip(cwd.known()).and_then(near).map_or_else(
            || cwd.to_string(),
            |path| Word::from(path.components().as_path()).to_string(),
        )
    }

    /// One command, whose first `shown_steps` steps the rows above it already show.
    fn run(&self, command: &Command, shown_steps: usize) -> Row {
        let words: Vec<_> = command
            .argv()
            .iter()
            .map(|word| shortened(&self.mask.hide(&word.to_string()), MAX_TEXT_LENGTH))
            .collect();
        let mut text =
            paint(COMMAND, if words.is_empty() { "redirection".into() } else { words.join(" ") });
        let steps = command
            .via()
            .into_iter()
            .skip(shown_steps)
            .skip_while(|via| shown_steps == 0 && via.route() == Route::Substitution);
        let steps: Vec<_> = steps.map(ToString::to_string).collect();
        if !steps.is_empty() {
            text += &paint(ASIDE, format_args!("  via {}", self.mask.hide(&steps.join(" > "))));
        }
        if command.cwd().known() != self.start {
            text += &paint(
                ASIDE,
                format_args!("  in {}", self.mask.hide(&self.directory(command.cwd()))),
            );
        }
        let facts = command
            .push()
            .map(ToString::to_string)
            .into_iter()
            .chain(command.gh().map(|gh| gh.to_string()))
            .map(|place| self.mask.hide_secrets(&place).into_owned());
        let effects = command.effects();
        let more = (effects.len() > MAX_FILES)
            .then(|| format!("and {} more paths", effects.len() - MAX_FILES));
        let facts = facts
            .chain(effects.iter().take(MAX_FILES).map(|effect| self.hidden(effect)))
            .chain(more);
        let mut notes: Vec<_> = facts.map(|fact| paint(FACT, fact)).collect();
        for class in Class::ALL {
            notes.extend(command.evidence(class).iter().map(|evidence| match evidence {
                Ok(_) if class == Class::ReadOnly => paint(FACT, class),
                Err(why) if class == Class::ReadOnly => {
                    paint(ASIDE, format_args!("not proven {class}: {}", self.hidden(why)))
                }
                Ok(it) => {
                    let text = format!("{class}:{}: {it}", it.kind());
                    paint(CLASS, self.mask.hide_secrets(&text))
                }
                Err(why) => paint(DOUBT, format_args!("may be {class}: {}", self.hidden(why))),
            }));
        }
        notes.extend(
            command
                .doubt()
                .map(|doubt| paint(DOUBT, format_args!("may not run: {}", self.hidden(doubt)))),
        );
        Row { text, notes, children: Vec::new() }
    }
}
