//! From a tool's row and arguments to the files that it touches.

use smol_str::SmolStr;

use super::tool::{Language, Operands, Tool};
use crate::call::Call;
use crate::options::Parsed;
use crate::programs::effect::{Access, Effect, Makes};
use crate::programs::paths::{inside, segments, start_of};
use crate::word::{Shape, Word};

/// Collects the effects of one call.
pub(super) struct Files<'a> {
    pub call: &'a Call,
    effects: &'a mut Vec<Effect>,
}

impl<'a> Files<'a> {
    pub fn new(call: &'a Call, effects: &'a mut Vec<Effect>) -> Files<'a> {
        Files { call, effects }
    }

    /// Adds an effect on `path`, from the call's directory, and returns it to be refined.
    pub fn add(&mut self, access: Access, path: &Word) -> &mut Effect {
        // What `find logs` comes upon is certainly in `logs`, if that is a directory.
        if let Some(start) = start_of(path).filter(|start| self.is_directory(start) == Some(true)) {
            self.add(access, &inside(&start, &path.slice(start.marked().len()..)));
        }
        // A wildcard at the start of a word matches in the directory, and is never an absolute path.
        let is_wild = path.prefix().is_empty()
            && path.holes().first().is_some_and(|hole| hole.source() == "*");
        let path = if is_wild { inside(&self.call.cwd, path) } else { self.call.path(path) };
        self.effects.push_mut(Effect::new(access, path))
    }

    pub fn extend(&mut self, effects: Vec<Effect>) {
        self.effects.extend(effects);
    }

    /// Adds an effect on each of `paths`, but not on `-`, which stands for a standard stream.
    pub fn each<'w>(&mut self, access: Access, paths: impl IntoIterator<Item = &'w Word>) {
        for path in paths.into_iter().filter(|path| !path.is("-") && !path.is("")) {
            self.add(access, path);
        }
    }

    /// Adds a read of a directory and all below it, apart from what `args` leave out.
    pub fn read_tree(&mut self, path: &Word, args: &Parsed) {
        let effect = self.add(Access::Read, path);
        (effect.recursive, effect.skipped) = (true, skipped(args));
    }

    /// Adds a read of the value of each `--env-file`.
    pub fn env_files(&mut self) {
        let args = self.call.args();
        for (index, word) in args.iter().enumerate() {
            let next = args.get(index + 1).filter(|_| word.is("--env-file")).cloned();
            self.each(Access::Read, &next.or_else(|| word.strip_prefix("--env-file=")));
        }
    }

    /// Reading a directory also reads what the text has moved into it, under its old name.
    pub fn follow_moves(&mut self) {
        const MAX_MOVES: usize = 16;
        let is_tree = |effect: &&Effect| effect.access == Access::Read && effect.recursive;
        let trees: Vec<_> =
            self.effects.iter().filter(is_tree).map(|tree| segments(&tree.path)).collect();
        if trees.is_empty() {
            return;
        }
        let history = self.call.history.calls(self.call.context().limits()).unwrap_or_default();
        let moves = history.iter().map(|earlier| earlier.call).filter(|call| super::is_move(call));
        for (count, earlier) in moves.enumerate() {
            if count == MAX_MOVES {
                return self
                    .each(Access::Read, [&Word::unknown("what many moves have brought there")]);
            }
            let mut moves = crate::programs::effects(earlier);
            moves.retain(|moved| trees.iter().any(|tree| segments(&moved.path).starts_with(tree)));
            for moved in moves {
                let read = |origin| Effect {
                    recursive: moved.recursive,
                    ..Effect::new(Access::Read, origin)
                };
                self.effects.extend(moved.origin.clone().map(read));
            }
        }
    }

    pub fn of_tool(&mut self, tool: &Tool) {
        let words = match tool.operands {
            Operands::Find => return self.find(),
            Operands::ApplyPatch => return self.apply_patch(),
            Operands::Tar => super::archives::with_dashes(self.call.args(), &tool.spec),
            _ => self.call.args().into(),
        };
        const MAX_OPTIONS: usize = 256;
        let named;
        let mut args = tool.spec.parse(&words);
        if tool.only_helps(&args, &words) {
            return;
        }

        if args.options.len() > MAX_OPTIONS {
            let any = Word::unknown("$(a file among too many options)");
            return [Access::Read, Access::Write, Access::Delete]
                .into_iter()
                .for_each(|access| self.each(access, [&any]));
        }
        if args.has_role("list") {
            named = Word::unknown("$(the names in a list)");
            args.operands.push(&named);
        }
        self.of_arguments(tool.operands, &args, &words);
        // A word that splits may hold more files than it seems to.
        if matches!(
            tool.operands,
            Operands::Read | Operands::Search | Operands::SearchHere | Operands::Filter(_)
        ) {
            let is_operand = |word: &Word| args.operands.iter().skip(1).any(|&other| other == word);
            let split = words.iter().find(|word| word.may_split());
            self.each(Access::Read, split.filter(|word| !is_operand(word)));
        }
    }

    /// `args` were parsed from `words`.
    pub fn of_arguments(&mut self, operands: Operands, args: &Parsed, words: &[Word]) {
        for given in &args.options {
            match given.definition.role() {
                Some("read" | "file" | "list") => self.each(Access::Read, &given.value),
                Some("write") => self.each(Access::Write, &given.value),
                Some("keyed") => {
                    let path = |value: &Word| value.split('=').pop();
                    self.each(Access::Read, &given.value.as_ref().and_then(path));
                }
                _ => {}
            }
        }
        if !args.has_role("dry") {
            self.of_operands(operands, args, words);
        }
    }

    fn of_operands(&mut self, kind: Operands, args: &Parsed, words: &[Word]) {
        let all = || args.operands.iter().copied().filter(|path| !path.is(""));
        let recursive = args.has_role("recursive") || kind == Operands::DeleteTree;
        let is_given = args.has_role("given") || args.has_role("file");
        let after_first = args.operands.get(usize::from(!is_given)..).unwrap_or_default();
        match kind {
            Operands::Unopened | Operands::Find | Operands::ApplyPatch => {}
            Operands::Read => self.each(Access::Read, all()),
            Operands::Write => {
                self.each(Access::Write, all());
                self.each(Access::Delete, all().filter(|_| args.has_role("remove")));
            }
            Operands::Edit => {
                let files = || all().filter(|word| !word.prefix().starts_with('+'));
                self.each(Access::Read, files());
                self.each(Access::Write, files());
            }
            Operands::Delete | Operands::DeleteTree => {
                all().for_each(|path| self.add(Access::Delete, path).recursive = recursive)
            }
            Operands::Touch => self.make(Makes::SameContents, all(), false),
            Operands::MakeDirectory => self.make(Makes::Directory, all(), false),
            Operands::Attribute => {
                // `chmod $ARGS` has its files in the same word as its mode.
                let split = all().take(usize::from(!is_given)).filter(|word| word.may_split());
                self.make(Makes::SameContents, split.chain(after_first.iter().copied()), recursive)
            }
            Operands::MakeTemporary => {
                let makes =
                    if args.has("--directory") { Makes::Directory } else { Makes::Contents };
                self.make(makes, [&super::output::temporary(args, self.call)], false);
            }
            Operands::Convert => {
                self.each(Access::Read, all().take(1));
                self.each(Access::Write, all().skip(1));
            }
            Operands::Database => {
                self.each(Access::Read, all().take(1).filter(|name| !name.is(":memory:")));
            }
            Operands::Split => {
                let prefix = args
                    .role_value("prefix")
                    .or(all().nth(1).filter(|_| self.call.program() != Some("csplit")))
                    .cloned()
                    .unwrap_or("x".into());
                self.each(Access::Read, all().take(1));
                self.add(Access::Write, &prefix.then(Word::hole("a piece's letters", Shape::Name)));
            }
            Operands::Search | Operands::SearchHere => {
                let here = Word::from(".");
                let searches_here = after_first.is_empty()
                    && (recursive || kind == Operands::SearchHere && !self.call.is_fed);
                for path in after_first.iter().copied().chain(searches_here.then_some(&here)) {
                    let Some(globs) = searched_names(args).filter(|_| !path.is("-")) else {
                        self.each(Access::Read, [path]);
                        continue;
                    };
                    for glob in globs {
                        let effect = self.add(Access::Read, path);
                        (effect.named, effect.skipped) = (Some(glob), skipped(args));
                    }
                }
            }
            Operands::Filter(language) => self.filter(language, args),
            Operands::Interpret
                if args.value("-m").is_some_and(|module| module.is("json.tool")) =>
            {
                self.of_operands(Operands::Convert, args, words);
            }
            Operands::Interpret => {
                self.each(Access::Read, all().take(usize::from(!is_given)));
                let takes_input = |code: &Word| {
                    ["<>", "ARGF", "fileinput"].iter().any(|way| code.marked().contains(way))
                };
                if args.has_role("loop")
                    || args.has_role("edit")
                    || args.role_value("given").is_some_and(takes_input)
                {
                    self.input(after_first, args, args.has_role("edit"));
                }
            }
            Operands::Format(names) => self.format(names, args, args.has_role("edit")),
            Operands::Reformat(names) => self.format(names, args, !args.has_role("check")),
            Operands::Copy if args.has_role("directories") => {
                self.make(Makes::Directory, all(), false)
            }
            Operands::Copy
            | Operands::Move
            | Operands::Link
            | Operands::Transfer
            | Operands::TransferTree => self.place(kind, args),
            Operands::Compress(suffix) => {
                self.compress(Some(suffix).filter(|_| !args.has_role("unpack")), args)
            }
            Operands::Decompress => self.compress(None, args),
            Operands::Tar => self.tar(args, words),
            Operands::Zip => self.zip(args, words),
            Operands::Unzip => self.unzip(args),
            Operands::Dd => {
                for word in all() {
                    let any = Some(word.clone())
                        .filter(|_| word.prefix().len() < 3 && word.has_open_hole());
                    self.each(Access::Read, &word.strip_prefix("if=").or(any.clone()));
                    self.each(Access::Write, &word.strip_prefix("of=").or(any));
                }
            }
            Operands::Curl => self.curl(args),
            Operands::Wget => self.wget(args),
            Operands::Patch => self.patch(args),
        }
    }

    fn make<'w>(
        &mut self,
        makes: Makes,
        paths: impl IntoIterator<Item = &'w Word>,
        recursive: bool,
    ) {
        for path in paths {
            let effect = self.add(Access::Write, path);
            (effect.makes, effect.recursive) = (makes, recursive);
        }
    }

    fn filter(&mut self, language: Language, args: &Parsed) {
        let (scripts, input) = super::scripts::sort(language, args);
        let scripts = scripts.into_iter().filter(|_| language == Language::Sed);
        for (access, path) in scripts.flat_map(super::scripts::sed_files) {
            self.add(access, &path);
        }
        let in_place = super::scripts::is_in_place(args);
        self.input(&input, args, in_place);
        // `sed $FLAGS script file` may have `-i` among its flags.
        let flags = args.open.filter(|word| word.may_split() && word.marked() == "\0");
        let is_early = |word: &&Word| args.operands.first() == Some(word);
        self.each(Access::Write, flags.filter(|word| language == Language::Sed && is_early(word)));
    }

    /// Adds the files that a filter reads and may change in place.
    fn input(&mut self, files: &[&Word], args: &Parsed, in_place: bool) {
        self.each(Access::Read, files.iter().copied());
        let suffix = args.role_value("edit").filter(|suffix| !suffix.is(""));
        for file in files.iter().filter(|file| in_place && !file.is("-")) {
            if let Some(suffix) = suffix {
                self.add(Access::Write, &file.then(suffix));
            }
            self.add(Access::Write, file);
        }
    }

    fn format(&mut self, names: &'static str, args: &Parsed, rewrites: bool) {
        self.each(Access::Read, args.operands.iter().copied());
        let here = Word::from(".");
        let starts_here =
            args.operands.is_empty() && matches!(self.call.program(), Some("eslint" | "ruff"));
        let paths = args.operands.iter().copied().chain(starts_here.then_some(&here));
        for path in paths.filter(|path| rewrites && !path.is("-")) {
            let (path, names) = below_glob(path).unwrap_or((path.clone(), names));
            if self.is_directory(&path) == Some(false) {
                self.add(Access::Write, &path);
                continue;
            }
            for glob in names.split(' ') {
                let effect = self.add(Access::Write, &path);
                (effect.recursive, effect.named) = (true, Some(glob.into()));
                effect.makes = Makes::SameContents;
            }
        }
    }
}

/// The directory and the names of a glob that the tool expands itself, such as `src/**/*.ts`.
fn below_glob(glob: &Word) -> Option<(Word, &str)> {
    let text = glob.known()?;
    let directory = text[..text.find(['*', '{'])?].rsplit_once('/').map_or(".", |(above, _)| above);
    let names = text.rsplit('/').next().filter(|names| !names.contains(['{', '}']));
    Some((directory.into(), names.unwrap_or("*")))
}

/// The globs of names that `args` leave out of a directory. Options that add names void them.
pub(super) fn skipped(args: &Parsed) -> Vec<SmolStr> {
    let globs = args.with_role("skip").filter_map(|given| given.value.as_ref()?.known());
    globs.filter(|_| !args.has_role("keep")).map(SmolStr::new).collect()
}

/// The globs of the only names that a search looks in, if `args` give such globs.
pub(super) fn searched_names(args: &Parsed) -> Option<Vec<SmolStr>> {
    const MAX_GLOBS: usize = 16;
    let first = args.with_role("only").next()?;
    // With an `--exclude` first, grep also searches what no glob matches.
    if args.get("--exclude").is_some_and(|exclude| exclude.index < first.index) {
        return None;
    }
    let mut globs = Vec::new();
    for given in args.with_role("only") {
        let glob = given.value.as_ref()?.known()?;
        let name = glob.rsplit('/').next().filter(|name| !name.is_empty())?;
        let braces =
            name.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
        let (head, (choices, tail)) = braces.unwrap_or((name, ("", "")));
        let choices = choices.split(',').filter(|_| !glob.starts_with('!')).take(MAX_GLOBS + 1);
        globs.extend(choices.map(|choice| SmolStr::from([head, choice, tail].concat())));
    }
    let is_plain = |glob: &SmolStr| !glob.contains(['{', '}']);
    ((1..=MAX_GLOBS).contains(&globs.len()) && globs.iter().all(is_plain)).then_some(globs)
}
