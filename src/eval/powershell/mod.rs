//! PowerShell's simple commands: what their names stand for, and their scopes.
//!
//! Lists, pipelines, branches, loops and programs are walked as in any other shell. A cmdlet runs
//! as the bash command that has its effect, so that nothing after the evaluator knows PowerShell.

mod cmdlet;
mod paths;
mod value;

use std::mem::discriminant;

use foldhash::HashMap;
use smol_str::SmolStr;

use self::value::words;
use super::Evaluator;
use super::function::Function;
use super::jump::Jump;
use super::locate::Wanted;
use super::simple::Expanded;
use super::state::{Flow, State, list};
use super::stream::Stream;
use crate::answer::Cause;
use crate::call::{Attribute, Environment, Export, Redirection, Value, Variable};
use crate::programs::{self, Route, Via};
use crate::registry::cmdlets::{self, Argument, Bound, Parameter};
use crate::scan::Role;
use crate::span::Span;
use crate::syntax::{self, Assignment, Command, List, Part};
use crate::word::Word;

/// What belongs to one PowerShell process.
#[derive(Debug, Default)]
pub(super) struct Session {
    /// Where it started. .NET takes relative paths from here, whatever `Set-Location` has done.
    directory: Word,
    home: Word,
    /// The script blocks so far, by their text, which is also their value.
    blocks: HashMap<SmolStr, Function>,
    /// For each running function, block or script with variables of its own, those of its caller.
    callers: Vec<Environment>,
    /// The variables of those callers that may have changed, as by `$script:name = 1`.
    shared: Vec<SmolStr>,
    /// The arguments of the latest call of a function, block or script, for its `param(…)`.
    arguments: Vec<Argument>,
    /// Some list has had a list in it, so an item that is not known may be several arguments.
    has_nested_lists: bool,
    /// How many calls of [`Evaluator::with_every_state`] are running.
    watchers: usize,
}

/// A simple command after its words have been worked out.
#[derive(Clone, Copy)]
struct Invocation<'a> {
    arguments: &'a [Argument],
    /// The same, as a program would get them, and whether each may be a wildcard.
    argv: &'a [(Word, bool)],
    redirections: &'a [Redirection],
    /// What it calls has no variables of its own, as in `. ./lib.ps1`.
    is_sourced: bool,
    span: Span,
}

impl Invocation<'_> {
    /// A call without arguments, in the current scope.
    fn bare(span: Span) -> Invocation<'static> {
        Invocation { arguments: &[], argv: &[], redirections: &[], is_sourced: true, span }
    }

    fn words(&self) -> impl Iterator<Item = Word> {
        self.argv.iter().map(|(word, _)| word.clone())
    }
}

impl Evaluator<'_> {
    pub(super) fn is_powershell(&self) -> bool {
        self.active.powershell.is_some()
    }

    fn session(&mut self) -> &mut Session {
        self.active.powershell.get_or_insert_default()
    }

    /// Makes the shell that is starting a PowerShell.
    pub(super) fn start_powershell(&mut self, args: &[Word], state: &mut State) {
        let env = &state.shell.env;
        let home = env.get("HOME").or_else(|| env.get("USERPROFILE"));
        let session = Session {
            directory: self.cwd(state),
            home: home.unwrap_or_else(|| Word::variable("HOME")),
            arguments: args.iter().map(value::splatted).collect(),
            ..Session::default()
        };
        self.active.shell_name = Some("pwsh".into());
        self.active.powershell = Some(Box::new(session));
        set(state, "$args", list(args));
    }

    #[inline(never)]
    pub(super) fn powershell_command(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[syntax::Word],
        mut state: State,
    ) -> Flow {
        if self.session().watchers > 0 {
            self.jump(Jump::Throw, Flow::either(state.clone()));
        }
        assignments.iter().for_each(|it| self.powershell_assignment(it, &mut state));
        let is_sourced = words.first().and_then(syntax::Word::bare) == Some(".");
        let Some((name, rest)) = words[usize::from(is_sourced)..].split_first() else {
            return Flow::succeeds(state);
        };
        let implied = name.bare().filter(|_| name.span.range().is_empty());
        if let Some(keyword @ ("param" | "param?")) = implied {
            return self.bind_parameters(rest, keyword == "param?", state);
        }
        let name = self.evaluate_text(name, &mut state);
        let (arguments, argv) = self.arguments(rest, &mut state);
        if let Some("return" | "exit" | "break" | "continue") = implied {
            // `exit` in a script ends only that script.
            let ends_script = name.is("exit") && !self.active.scripts.is_empty();
            if ends_script {
                self.jump(Jump::EndOfScript, Flow::either(state.clone()));
                return Flow::either(state.left_behind());
            }
            let argv = [name].into_iter().chain(argv.into_iter().map(|(word, _)| word)).collect();
            return self.builtin_or_program(
                Expanded { argv, span: command.span, ..Expanded::default() },
                state,
            );
        }
        let opened = self.open(&command.redirects, &mut state);
        let redirections = &opened.files.clone();
        let invocation = Invocation {
            arguments: &arguments,
            argv: &argv,
            redirections,
            is_sourced,
            span: command.span,
        };
        self.redirected(opened, state, |this, state| this.invoke(&name, invocation, state))
    }

    /// Runs what `name` stands for: a script block, an alias, a function, a cmdlet or a file.
    fn invoke(&mut self, name: &Word, invocation: Invocation, mut state: State) -> Flow {
        let Invocation { is_sourced, span, .. } = invocation;
        let lower = name.marked().to_lowercase();
        let lower = match lower.strip_prefix("microsoft.powershell.") {
            Some(qualified) => qualified.rsplit('\\').next().unwrap_or(qualified),
            None => &lower,
        };
        let cmdlet = cmdlets::find(lower).filter(|_| !lower.starts_with(['.', '[', '+', '-']));
        let main = cmdlet.map_or(lower.into(), |(main, _)| main.to_lowercase());
        // On Unix, `rm`, `ls` and the like are no aliases, but programs or the user's functions.
        let is_program = cmdlet
            .is_some_and(|(_, it)| it.is_program() || programs::is_listed(lower, self.context));
        let function = format!("{}()", if is_program { lower } else { &main });
        if name.prefix().starts_with('{') {
            self.record_as("{…}".into(), invocation, Role::Function, &mut state);
            return self.scope(invocation, state, |this, state| this.run_block(name, span, state));
        } else if let Some(function) = self.function(&function.into(), span, &state) {
            self.record_as(name.clone(), invocation, Role::Function, &mut state);
            let args: Vec<_> = invocation.words().collect();
            return self.scope(invocation, state, |this, state| {
                this.call_function(&function, name, &args, span, state)
            });
        } else if let Some((main, cmdlet)) = cmdlet {
            let bound = cmdlet.bind(invocation.arguments);
            let is_letter = |argument: &Argument| matches!(argument, Argument::Name(name) if name.len() == 1 && name != "r");
            let is_for_program = || {
                bound.is_doubtful
                    || !bound.left.is_empty()
                    || invocation.arguments.iter().any(is_letter)
                    || invocation.argv.iter().any(|(word, _)| word.prefix().starts_with("--"))
            };
            if !is_program || !is_for_program() {
                return self.cmdlet(main, cmdlet, bound, invocation, state);
            }
        }
        let path = self.path(name);
        if lower.ends_with(".ps1") || is_sourced && name.known().is_none() {
            self.record_as(path.clone(), invocation, Role::Program, &mut state);
            return self.script(&path, invocation, state);
        }
        self.native(path, invocation, state)
    }

    fn record_as(&mut self, name: Word, invocation: Invocation, role: Role, state: &mut State) {
        let argv = [name].into_iter().chain(invocation.words()).collect();
        let call = self.call(argv, invocation.redirections.to_vec(), state);
        self.record(call, invocation.span, role);
    }

    /// A program, or a cmdlet that the table lacks.
    fn native(&mut self, name: Word, invocation: Invocation, mut state: State) -> Flow {
        let lower = name.marked().to_ascii_lowercase();
        let plain = [".exe", ".cmd", ".bat", ""].into_iter().find_map(|it| lower.strip_suffix(it));
        let listed = plain.filter(|plain| programs::is_listed(plain, self.context));
        let mut argv = vec![listed.map_or(name, Word::from)];
        let is_cmd = argv[0].is("cmd");
        for (word, is_bare) in invocation.argv {
            if self.is_block(word) {
                if listed.is_none() {
                    let doubt = Cause::Unlisted.because(format!("{} may run this block", argv[0]));
                    state = self.doubting(Some(doubt), |this| {
                        this.each_input(
                            std::slice::from_ref(word),
                            Vec::new(),
                            invocation.span,
                            state,
                        )
                    });
                }
                argv.push(inside_braces(word));
            } else if *is_bare && !is_cmd && !word.marked().contains(char::is_whitespace) {
                let word = self.with_home(self.argument_path(word));
                let matches = self.matches(word.clone(), false, &state);
                // A wildcard stays as it is on Windows, and elsewhere if its matches have been removed.
                let stays = matches != [word.clone()] && self.combinations.choose(2) == Some(1);
                argv.extend(if stays { vec![word] } else { matches });
            } else {
                argv.push(if is_cmd { word.clone() } else { self.argument_path(word) });
            }
        }
        // Windows PowerShell drops an empty argument.
        if argv.iter().any(|word| word.is("")) && self.combinations.choose(2) == Some(1) {
            argv.retain(|word| !word.is(""));
        }
        let call = self.call(argv, invocation.redirections.to_vec(), &mut state);
        // Windows PowerShell splits an argument at a `"`, and cmd parses a batch file's arguments
        // again. An extra command that no rule allows keeps such a call from being approved.
        let has = |chars: &[char]| call.args().iter().any(|word| word.marked().contains(chars));
        let is_batch = || {
            let shim = self.search_path(&call.argv[0].then(".cmd"), &call, Wanted::AnyFile);
            plain != Some(&lower) && !lower.ends_with(".exe") || shim.is_some()
        };
        if has(&['"']) || has(&['&', '|', '<', '>', '^', '%']) && is_batch() {
            let unproven = Invocation::bare(invocation.span);
            self.record_as("windows-quoting".into(), unproven, Role::Program, &mut state);
        }
        self.program(call, invocation.span, state)
    }

    fn script(&mut self, name: &Word, invocation: Invocation, mut state: State) -> Flow {
        let (call, span, skipped) = (self.here(&mut state), invocation.span, state.clone());
        let via = Via::new(Route::Script, name.known().or(name.file_name()).unwrap_or("…"));
        let mut path = call.path(name);
        if !name.marked().contains('/') {
            path = self.search_path(name, &call, Wanted::AnyFile).unwrap_or(path);
        }
        let run = |this: &mut Self, state| {
            this.landing(Jump::EndOfScript, |this| {
                this.returnable(state, |this, state| this.run_file(name, &path, &call, span, state))
            })
        };
        self.through(via, span, |this| this.scope(invocation, state, run))
            .unwrap_or_else(|| Flow::either(skipped))
    }

    fn is_block(&self, word: &Word) -> bool {
        self.active.powershell.as_ref().is_some_and(|it| it.blocks.contains_key(word.marked()))
    }

    /// Runs the script block whose text is `block` in the current scope.
    fn run_block(&mut self, block: &Word, span: Span, state: State) -> Flow {
        let (via, skipped) = (Via::new(Route::Function, "{…}"), state.clone());
        let function = self.session().blocks.get(block.marked()).cloned();
        self.returnable(state, |this, state| match function {
            Some(Function { body, origin, .. }) => this
                .through(via, span, |this| {
                    this.with_origin(origin, |this| this.command(&body, state))
                })
                .unwrap_or_else(|| Flow::either(skipped)),
            None => this.run_text(&inside_braces(block), via, span, state),
        })
    }

    /// Runs `walk` with the arguments of `invocation`, and then drops its local variables.
    fn scope(
        &mut self,
        invocation: Invocation,
        mut state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> Flow {
        let (caller, is_sourced) = (state.shell.clone(), invocation.is_sourced);
        let arguments: Vec<_> = invocation.arguments.iter().cloned().map(with_numbers).collect();
        let plain = |argument: &Argument| match argument {
            Argument::Name(name) => Some(vec![format!("-{name}").into()]),
            Argument::Values(values) if values.len() == 1 => Some(values.clone()),
            _ => None,
        };
        let args = arguments.iter().map(plain).collect::<Option<Vec<_>>>();
        set(&mut state, "$args", args.map_or(Value::Unknown, |args| list(args.concat())));
        self.session().arguments = arguments;
        self.session().callers.extend((!is_sourced).then(|| caller.env.clone()));
        let flow = self.finally(
            |this| walk(this, state),
            |this, _, flow| {
                let shared = &this.session().shared;
                flow.each_shell(|shell| {
                    let changed =
                        shell.env.differences(&caller.env).filter(|it| it.starts_with('$'));
                    for name in changed.cloned().collect::<Vec<_>>() {
                        if !is_sourced || name == "$args" {
                            shell.restore(&name, &caller.variable(&name));
                        }
                    }
                    shared.iter().for_each(|name| shell.env.forget(name));
                    if !is_sourced && !shell.functions.ptr_eq(&caller.functions) {
                        // Only a function that was defined as global is still there.
                        super::state::join_definitions(&mut shell.functions, &caller.functions);
                    }
                })
            },
        );
        let session = self.session();
        session.callers.pop_if(|_| !is_sourced);
        session.shared.retain(|_| !session.callers.is_empty());
        flow
    }

    /// Gives the variable of a loop its next `item`.
    pub(super) fn assign_item(&mut self, name: &str, item: Word, state: &mut State) {
        let may_be_list =
            self.session().has_nested_lists && item.marked() == "\0" && item.has_open_hole();
        set(state, name, if may_be_list { Value::Unknown } else { Value::Text(item) });
    }

    /// `param(…)`. It `is_opaque` if attributes decide where the arguments without a name go.
    fn bind_parameters(
        &mut self,
        declared: &[syntax::Word],
        is_opaque: bool,
        mut state: State,
    ) -> Flow {
        let declared = declared.iter().filter_map(|word| match word.parts() {
            [Part::Operation(it)] => {
                let parameter = Parameter::new(&it.name);
                Some((
                    if is_opaque { parameter } else { parameter.positional() },
                    it.operands.first(),
                ))
            }
            _ => None,
        });
        let (parameters, defaults): (Vec<_>, Vec<_>) = declared.unzip();
        self.spend(parameters.len().pow(2));
        let arguments = std::mem::take(&mut self.session().arguments);
        let bound = Bound::new(&parameters, &arguments);
        let is_unknown = bound.is_doubtful
            || is_opaque && (!bound.left.is_empty() || state.stdin != Stream::Unfed)
            || bound.left.iter().any(|it| it.prefix().starts_with('-'));
        for (parameter, default) in parameters.iter().zip(defaults) {
            let given: Vec<_> = bound.values(parameter.key).cloned().collect();
            let value = match (&given[..], default) {
                ([], Some(default)) => self.powershell_value(default, &mut state),
                ([], None) if parameter.is_switch => Value::Text("False".into()),
                ([], None) => Value::Unset,
                _ => value::of_words(given),
            };
            set(
                &mut state,
                &format!("${}", parameter.key),
                if is_unknown { Value::Unknown } else { value },
            );
        }
        // A list, even an empty one, is a single item of `$args`.
        let is_empty = |it: &Argument| matches!(it, Argument::Values(values) if values.is_empty());
        let may_nest = bound.left.len() > 1 || arguments.iter().any(is_empty);
        set(
            &mut state,
            "$args",
            if is_unknown || may_nest { Value::Unknown } else { list(bound.left) },
        );
        Flow::succeeds(state)
    }

    fn powershell_assignment(&mut self, assignment: &Assignment, state: &mut State) {
        let Assignment { name, value, span, append, .. } = assignment;
        let mut value = self.powershell_value(value, state);
        // In a function, `$a += 1` may start from nothing, and not from the caller's `$a`.
        let is_callers =
            |caller: &Environment| caller.variable(name) == state.shell.env.variable(name);
        if *append && name.starts_with('$') && self.session().callers.last().is_some_and(is_callers)
        {
            value = Value::Unknown;
        }
        if self.written(*span).starts_with('[') {
            let typed = Variable {
                attribute: Attribute::Opaque,
                ..Variable::new(value.clone(), Export::No)
            };
            state.shell_mut().env.insert(name.clone(), typed);
        }
        self.assign_powershell(name, value, *span, state);
    }

    fn assign_powershell(&mut self, name: &str, value: Value, span: Span, state: &mut State) {
        if let Some(name) = shared_variable(name) {
            let session = self.session();
            let is_nested = !session.callers.is_empty();
            if is_nested && !session.shared.contains(&name) {
                session.shared.push(name.clone());
            }
            // In a function, a variable of its own may hide the script's.
            let value = if is_nested { Value::Unknown } else { value };
            self.assign_powershell(&name, value, span, state);
        } else if !name.starts_with('$') {
            let text = (value != Value::Unset).then(|| self.concat_fields(&words(&value), " "));
            state.shell_mut().env.put(name, text);
        } else if name.contains(':') || matches!(name, "$ofs" | "$psdefaultparametervalues") {
            self.hidden_code(span, format!("{name} changes what later commands do"));
        } else {
            set(state, name, value);
        }
    }

    /// Runs `walk`. Also gives the join of the states before each of its commands and at its end.
    pub(super) fn with_every_state(
        &mut self,
        state: State,
        walk: impl FnOnce(&mut Self, State) -> Flow,
    ) -> (Flow, State) {
        let mut flow = Flow::either(state.clone());
        self.session().watchers += 1;
        let every = self.landing(Jump::Throw, |this| {
            flow = walk(this, state);
            flow.clone()
        });
        self.session().watchers -= 1;
        if self.session().watchers > 0 {
            self.jump(Jump::Throw, every.clone());
        }
        (flow, every.merged())
    }

    /// `try`, whose handlers may start from the state before any command of its `body`.
    pub(super) fn attempt(
        &mut self,
        body: &List,
        handlers: &[List],
        finally: &List,
        state: State,
    ) -> Flow {
        let (stdin, is_ignored) = (state.stdin.used(), state.stdout == Stream::Ignored);
        let guarded = |this: &mut Self| {
            let (mut flow, mut thrown) =
                this.with_every_state(state, |this, it| this.list(body, it));
            (thrown.stdin, thrown.stdout) =
                (stdin, if is_ignored { Stream::Ignored } else { Stream::Unknown });
            // It may be that no handler catches this kind of error.
            this.jump(Jump::Throw, Flow::either(thrown.clone()));
            let item = thrown.shell.variable("$_");
            set(&mut thrown, "$_", Value::Unknown);
            for handler in handlers {
                flow.join(
                    this.list(handler, thrown.clone())
                        .each_shell(|it| it.restore(&"$_".into(), &item)),
                );
            }
            flow
        };
        self.finally(guarded, |this, _, flow| this.list(finally, flow.merged()))
    }
}

/// `$name`, for `$script:name` and `$global:name`.
fn shared_variable(name: &str) -> Option<SmolStr> {
    let name = name.strip_prefix("$script:").or_else(|| name.strip_prefix("$global:"))?;
    Some(format!("${name}").into())
}

/// Assigns one of PowerShell's own variables, whose names keep their `$`.
fn set(state: &mut State, name: &str, value: Value) {
    let mut variable = Variable::new(value.clone(), Export::No);
    // After `[string]$a = 'x'`, a list that is assigned to `$a` is converted.
    if let Some(old) = state.shell.env.variable(name).filter(|it| it.attribute == Attribute::Opaque)
    {
        if old.values.all().iter().any(|old| discriminant(old) != discriminant(&value)) {
            variable = Variable::new(Value::Unknown, Export::No);
        }
        variable.attribute = Attribute::Opaque;
    }
    state.shell_mut().env.insert(name.into(), variable);
}

/// Makes `1.10` and `0x10` unknown. A function gets them as numbers, which print otherwise.
fn with_numbers(mut argument: Argument) -> Argument {
    if let Argument::Values(values) = &mut argument {
        for value in
            values.iter_mut().filter(|it| it.prefix().starts_with(|c: char| c.is_ascii_digit()))
        {
            let text = value.marked();
            if text.parse::<f64>().map_or(text.starts_with("0x"), |it| it.to_string() != text) {
                *value = Word::unknown(text);
            }
        }
    }
    argument
}

fn inside_braces(block: &Word) -> Word {
    let inner = block.strip_prefix("{").unwrap_or_else(|| block.clone());
    inner.slice(..inner.marked().strip_suffix('}').unwrap_or(inner.marked()).len())
}
