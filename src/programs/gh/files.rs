//! What gh does on this machine.

use super::{Gh, Kind, descend};
use crate::call::Call;
use crate::fs::effect::{Access, Effect};
use crate::fs::paths::inside;
use crate::names::is_among;
use crate::programs::git::Unsettled;
use crate::registry::Role;
use crate::word::Word;

pub(crate) fn may_change_state(call: &Call) -> bool {
    const NAMES: &str = "alias repo checkout merge close develop delete clone download";
    let mut may_change = false;
    let kind = descend(call.args(), |name| may_change |= is_among(name.marked(), NAMES));
    may_change && matches!(kind, Kind::Listed(_))
}

impl Gh<'_> {
    /// What it may change in the repository of its directory.
    pub(crate) fn unsettles(&self) -> Option<Unsettled> {
        let [group, name] = self.subcommand() else { return None };
        let is_local = self.args().operands.is_empty();
        let by_option = self.args().has_role(Role::WriteLocal);
        match (group.marked(), name.marked()) {
            _ if self.parsed.only_helps => None,
            ("pr", "checkout") => Some(Unsettled::Branches),
            ("pr" | "issue", _) if by_option => Some(Unsettled::Branches),
            ("release", _) if by_option => Some(Unsettled::Refs),
            ("repo", "sync") if is_local => Some(Unsettled::Refs),
            ("repo", "fork") if is_local => Some(Unsettled::Remotes),
            ("repo", "create") if by_option => Some(Unsettled::Remotes),
            ("repo", "rename") => Some(Unsettled::Remotes),
            ("repo", "set-default") if !self.args().has("--view") => {
                Some(Unsettled::RemoteSetting("gh-resolved"))
            }
            _ => None,
        }
    }

    /// The directory that a clone makes.
    fn clone_directory(&self) -> Option<Word> {
        let args = self.args();
        let named = &args.operands[..args.before_double_dash.unwrap_or(args.operands.len())];
        let clones = self.is(&["repo", "clone"]) || self.is(&["gist", "clone"]);
        match named {
            [_, directory, ..] if clones => Some((*directory).clone()),
            [source] if clones || args.has("--clone") => Some(match source.file_name() {
                Some(name) => name.strip_suffix(".git").unwrap_or(name).into(),
                None => Word::member("the clone's name"),
            }),
            _ => None,
        }
    }
}

pub(crate) fn effects(call: &Call, effects: &mut Vec<Effect>) {
    let gh = Gh::new(call);
    if gh.parsed.only_helps {
        return;
    }
    let args = gh.args();
    let values = |role| args.with_role(role).filter_map(|given| given.value.clone());
    let is_read = |(_, roles): (&str, &str)| roles == Role::Reads.name();
    let first =
        if let Kind::Listed(entry) = gh.kind { entry.operands().position(is_read) } else { None };
    let uploads = first.and_then(|first| args.operands.get(first..)).unwrap_or_default();
    // An asset may carry a label: `file#label`.
    let uploads = uploads.iter().map(|&file| file.split_once('#').map_or(file.clone(), |at| at.0));
    let fields = values(Role::Data).filter_map(|pair| pair.split_once('=')?.1.strip_prefix("@"));
    let reads = values(Role::Reads).chain(fields).chain(uploads).map(|file| (Access::Read, file));
    let files = reads.chain(values(Role::Writes).map(|file| (Access::Write, file)));
    let files = files.filter(|(_, file)| !file.is("-"));
    effects.extend(files.map(|(access, file)| Effect::new(access, call.path(&file))));

    if gh.last_word().is("download") && !args.has("--output") {
        let directory = call.path(&values(Role::Into).next_back().unwrap_or_else(|| ".".into()));
        let name = Word::member("a downloaded file");
        effects.push(Effect::new(Access::Write, inside(&directory, &name)));
    }
    if let Some(directory) = gh.clone_directory() {
        effects.push(Effect::new(Access::Write, call.path(&directory)).recursively());
    }
}
