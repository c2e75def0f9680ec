//! From the roles and the handler of an entry to the files that a call touches.

use std::sync::LazyLock;

use smol_str::SmolStr;

use crate::call::Call;
use crate::fs::effect::{Access, Effect, Makes};
use crate::fs::paths::{inside, start_of};
use crate::programs::invocation::{Invocation, Use};
use crate::registry::{Handler, Role, Runs};
use crate::word::{HoleKind, Shape, Word};

static NAMES_IN_LIST: LazyLock<Word> = LazyLock::new(|| Word::unknown("$(the names in a list)"));

/// Collects the effects of one call.
pub(crate) struct Files<'a> {
    pub call: &'a Call,
    pub effects: Vec<Effect>,
}

impl Files<'_> {
    /// Adds an effect on `path`, from the call's directory, and returns it to be refined.
    pub fn add(&mut self, access: Access, path: &Word) -> &mut Effect {
        // What `find logs` comes upon is certainly in `logs`, if that is a directory.
        if let Some(start) = start_of(path).filter(|start| self.is_directory(start) == Some(true)) {
            self.add(access, &inside(&start, &path.slice(start.marked().len()..)));
        }
        // A wildcard at the start of a word matches in the directory, and is never an absolute path.
        let is_wild = path.starts_with_hole(HoleKind::Wildcard);
        let path = if is_wild { inside(&self.call.cwd, path) } else { self.call.path(path) };
        self.effects.push_mut(Effect::new(access, path))
    }

    /// Adds an effect on each of `paths`, but not on `-`, which stands for a standard stream.
    pub fn each<'w>(&mut self, access: Access, paths: impl IntoIterator<Item = &'w Word>) {
        for path in paths.into_iter().filter(|path| !path.is("-") && !path.is("")) {
            self.add(access, path);
        }
    }

    /// Adds a read of a directory and all below it, apart from what `args` leave out.
    pub fn read_tree(&mut self, path: &Word, args: &Invocation) {
        let effect = self.add(Access::Read, path);
        (effect.recursive, effect.skipped) = (true, skipped(args));
    }

    /// Adds all that one reading of the call's arguments touches.
    pub fn of_reading(&mut self, args: &mut Invocation) {
        const MAX_OPTIONS: usize = 256;
        match args.handler() {
            Some(Handler::Find) => return self.find(),
            Some(Handler::ApplyPatch) => return self.apply_patch(),
            _ if args.only_helps() => return,
            _ if args.options.len() > MAX_OPTIONS && args.lists_values() => {
                let any = Word::unknown("$(a file among too many options)");
                let accesses = [Access::Read, Access::Write, Access::Delete];
                return accesses.into_iter().for_each(|access| self.each(access, [&any]));
            }
            _ => {}
        }
        // A list of names is one more operand, and a word that splits may hold more than it seems to.
        let named = args.has_role(Role::List).then_some(&*NAMES_IN_LIST);
        let split = args.words.iter().find(|word| word.may_split());
        if let Some((_, roles)) = args.entry.operands().find(|(name, _)| name.ends_with("...")) {
            for word in named.into_iter().chain(split) {
                args.note(Role::all(roles), Some(word), true);
            }
        }
        args.args.operands.extend(named);
        let is_dry = args.has_role(Role::Dry);
        for one in args.uses.iter().filter(|one| !(is_dry && one.is_operand)) {
            self.of_use(one, args);
        }
        if let Some(handler) = args.handler().filter(|_| !is_dry) {
            self.of_handler(handler, args);
        }
        if let Some(Handler::Search | Handler::Sed | Handler::Awk | Handler::Jq | Handler::Yq) =
            args.handler()
        {
            let is_file = |word: &Word| args.operands.iter().skip(1).any(|&other| other == word);
            self.each(Access::Read, split.filter(|word| !is_file(word)));
        }
    }

    fn of_use(&mut self, one: &Use, args: &Invocation) {
        let Some(path) = one.value.as_ref().filter(|path| !path.is("")) else { return };
        let recursive = one.is_operand && args.has_role(Role::Recursive);
        match one.role {
            Role::Reads if recursive => self.read_tree(path, args),
            Role::Reads | Role::List => self.each(Access::Read, [path]),
            Role::ReadsEach => {
                for item in path.split(',') {
                    self.each(Access::Read, &item.split('=').pop());
                }
            }
            // `flock 9` locks a descriptor.
            Role::Writes
                if args.entry.runs() != Runs::Nothing && path.marked().parse::<u32>().is_ok() => {}
            Role::Writes if args.has_role(Role::Check) && args.handler().is_none() => {
                self.each(Access::Read, [path])
            }
            // An operand takes the place of the file that the entry implies.
            Role::Writes
                if args.entry.implied_value(Role::Writes).is_some_and(|it| path.is(it))
                    && !one.is_operand
                    && args.uses.iter().any(|it| it.is_operand && it.role == Role::Writes) => {}
            Role::Writes if one.is_operand && args.has_role(Role::Edit) => {
                self.make(Makes::Edit, [path], false)
            }
            Role::Writes => {
                self.each(Access::Write, [path]);
                let removes = one.is_operand && args.has_role(Role::Remove);
                self.each(Access::Delete, removes.then_some(path));
            }
            Role::Deletes => self.add(Access::Delete, path).recursive = recursive,
            Role::Touches => self.make(Makes::SameContents, [path], recursive),
            Role::MakesDirectory => self.make(Makes::Directory, [path], false),
            _ => {}
        }
    }

    fn of_handler(&mut self, handler: Handler, args: &Invocation) {
        let all = || args.operands.iter().copied().filter(|path| !path.is(""));
        let after_first = args.operands.get(usize::from(!args.has_role(Role::Given))..);
        let after_first = after_first.unwrap_or_default();
        match handler {
            Handler::Mktemp => {
                let makes =
                    if args.has("--directory") { Makes::Directory } else { Makes::Contents };
                self.make(makes, [&super::output::temporary(args, self.call)], false);
            }
            Handler::Split => {
                let prefix = args.role_value(Role::Prefix).cloned().unwrap_or_default();
                let suffix = Word::hole("the suffix of each piece", Shape::Name);
                self.add(Access::Write, &prefix.then(suffix));
            }
            Handler::Search => self.search(after_first, args),
            Handler::Sed | Handler::Awk | Handler::Jq | Handler::Yq => self.filter(handler, args),
            Handler::Python if args.value("-m").is_some_and(|module| module.is("json.tool")) => {
                self.each(Access::Read, all().take(1));
                self.each(Access::Write, all().skip(1));
            }
            Handler::Python | Handler::Perl | Handler::Ruby => {
                let takes_input = |code: &Word| {
                    ["<>", "ARGF", "fileinput"].iter().any(|way| code.marked().contains(way))
                };
                if args.has_role(Role::Loop)
                    || args.has_role(Role::Edit)
                    || args.role_value(Role::Given).is_some_and(takes_input)
                {
                    self.input(after_first, args, args.has_role(Role::Edit));
                }
            }
            Handler::Format => self.format(args),
            Handler::Copy if args.has_role(Role::Directories) => {
                self.make(Makes::Directory, all(), false)
            }
            Handler::Copy | Handler::Move | Handler::Link | Handler::Transfer | Handler::Rsync => {
                self.place(handler, args)
            }
            Handler::Compress => self.compress(args),
            Handler::Tar => self.tar(args),
            Handler::Zip => self.zip(args),
            Handler::Unzip => self.unzip(args),
            Handler::Dd => {
                for word in all() {
                    let any = Some(word.clone())
                        .filter(|_| word.prefix().len() < 3 && word.has_open_hole());
                    self.each(Access::Read, &word.strip_prefix("if=").or(any.clone()));
                    self.each(Access::Write, &word.strip_prefix("of=").or(any));
                }
            }
            Handler::Curl => self.curl(args),
            Handler::Wget => self.wget(args),
            Handler::Patch => self.patch(args),
            _ => {}
        }
    }

    fn make<'w>(&mut self, makes: Makes, paths: impl IntoIterator<Item = &'w Word>, tree: bool) {
        for path in paths {
            let effect = self.add(Access::Write, path);
            (effect.makes, effect.recursive) = (makes, tree);
        }
    }
}

/// The globs of names that `args` leave out of a directory. Options that add names void them.
pub(super) fn skipped(args: &Invocation) -> Vec<SmolStr> {
    let globs = args.with_role(Role::Skip).filter_map(|given| given.value.as_ref()?.known());
    globs.filter(|_| !args.has_role(Role::Keep)).map(SmolStr::new).collect()
}
