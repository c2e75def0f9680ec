//! The commits that a rebase, a filter or a forced fetch leaves without a ref.
//!
//! A commit that is replayed is no loss, although its id goes. So an ordinary rebase loses nothing.

use gix_hash::ObjectId;
use regex_lite::Regex;

use super::super::argv::GitAction;
use super::super::helpers::todo_editor;
use super::super::words::{HEADS, Refspec, TAGS, prefixed, unknown};
use super::{Loss, Unsaved, Worktree, judged};
use crate::answer::{Known, Truth};
use crate::word::Word;

impl Worktree<'_> {
    /// The commits that `git rebase` leaves out.
    pub fn rebased(&self, action: &GitAction) -> Known<Vec<Known<Loss>>> {
        let (view, args) = (self.view, &action.args);
        if args.has("--skip") {
            return self.skipped();
        }
        let takes_ours = args.value("--strategy").is_some_and(|name| name.is("ours"));
        let drops = Truth::from(takes_ours).or(|| match todo_editor(view.git, action) {
            Some(editor) => editor.map_or_else(Truth::Unknown, |it| drops_lines(&it)),
            None => Truth::No,
        });
        if drops == Truth::No && !args.has("--onto") {
            return Ok(Vec::new());
        }
        let (default, head) = (Word::from("@{u}"), Word::from("HEAD"));
        let mut operands = args.operands.iter().copied();
        let upstream = (!args.has("--root")).then(|| operands.next().unwrap_or(&default));
        let name = match (operands.next(), self.rebasing()?, view.head()?.branch()) {
            (None, Some(name), _) => name,
            (Some(branch), ..) | (None, _, Some(branch)) => prefixed(HEADS, branch),
            (None, None, None) => head.clone(),
        };
        let tip = if name == head { view.head_id()? } else { view.ref_id(&name)? };
        let Some(tip) = tip else { return Ok(Vec::new()) };
        let gone = [name.clone()];
        let base = match upstream.map_or(Ok(None), |it| view.resolve(it)) {
            Ok(base) => base,
            unknown => return Ok(self.lost_with(&gone, &gone, unknown)),
        };
        let onto = args.value("--onto").map_or(Ok(base), |it| view.resolve(it));
        let (objects, mut holders) = (view.objects()?, self.holders(&gone));
        holders.extend(onto.iter().flatten());
        let has_own = |id: ObjectId, holders: &[_]| self.has_own_work(id, holders, &gone).into();
        // What the branch has up to the upstream is not replayed.
        let below = base.map_or(Ok(Vec::new()), |base| objects.merge_bases(base, tip))?;
        let is_cut = Truth::any(below.into_iter().map(|id| has_own(id, &holders)))
            .or(|| (upstream == Some(&head) && self.has_new_commits(&name)).into())
            .and(|| onto.map(|_| true).into());
        holders.extend(base);
        let is_dropped = || {
            let count = |holders: &[_]| objects.only_reached_by(tip, holders).map(|it| it.len());
            let is_certain = || match takes_ours || count(&holders) == count(base.as_slice()) {
                true => Truth::Yes,
                false => Truth::Unknown(unknown("it is not known which commits the rebase drops")),
            };
            drops
                .and(|| Truth::from(self.has_new_commits(&name)).or(|| has_own(tip, &holders)))
                .and(is_certain)
        };
        let short = name.marked().trim_start_matches(HEADS).into();
        Ok(Vec::from_iter(judged(is_cut.or(is_dropped), self.loss(Unsaved::Commits(short)))))
    }

    /// The full name of the branch whose rebase has stopped, or `HEAD` if that is of no branch.
    fn rebasing(&self) -> Known<Option<Word>> {
        let read = |name: &str| self.view.line(&self.here.git_dir().join(name).join("head-name"));
        let name = read("rebase-merge")?.or(read("rebase-apply")?);
        Ok(name.map(|name| if name.starts_with(HEADS) { name.into() } else { "HEAD".into() }))
    }

    /// `git rebase --skip` drops the commit at which the rebase has stopped.
    fn skipped(&self) -> Known<Vec<Known<Loss>>> {
        let view = self.view;
        let stopped = self.rebasing()?.zip(view.id_in_file("REBASE_HEAD")?);
        let Some((name, id)) = stopped.filter(|_| !view.state.has_moved_refs()) else {
            // An earlier command of the text may stop at any commit.
            let branch = view.head()?.branch().map(|name| prefixed(HEADS, name));
            let names = Vec::from_iter(branch.filter(|_| view.state.has_moved_refs()));
            let doubt = unknown("it is not known which commit the rebase stops at");
            return Ok(self.lost_with(&names, &names, Err(doubt)));
        };
        let (gone, parents) = ([name], view.objects()?.parents(id)?);
        let is_lost = self.has_own_work(id, &[self.holders(&gone), parents].concat(), &gone);
        let loss = self.loss(Unsaved::Commits("REBASE_HEAD".into()));
        Ok(Vec::from_iter(judged(is_lost.into(), loss)))
    }

    /// `git filter-branch` keeps the old refs as a backup, but with `--force` deletes the last one.
    pub fn filtered(&self, action: &GitAction) -> Vec<Known<Loss>> {
        let backup = action.args.value("--original").map_or("refs/original", Word::marked);
        let names = self.names_below(&[&format!("{}/", backup.trim_end_matches('/'))]);
        self.lost_with(&names, &names, Ok(None))
    }

    /// What may be lost by a command that rewrites or deletes any refs, for the reason `doubt`.
    pub fn any_refs(&self, doubt: &str) -> Vec<Known<Loss>> {
        let names = self.names_below(&[HEADS, TAGS, "refs/original/"]);
        self.lost_with(&names, &names, Err(unknown(doubt)))
    }

    pub fn names_below(&self, prefixes: &[&str]) -> Vec<Word> {
        prefixes.iter().flat_map(|prefix| self.view.ref_names(prefix)).flatten().collect()
    }

    /// The branches and tags that a fetch, or a push to this repository, overwrites or deletes.
    pub fn overwritten(&self, action: &GitAction) -> Vec<Known<Loss>> {
        let (view, args, mut losses) = (self.view, &action.args, Vec::new());
        let (remote, prunes) =
            (action.operand(0).cloned().unwrap_or_default(), args.has("--prune"));
        let current = view.head().ok().and_then(|head| Some(prefixed(HEADS, head.branch()?)));
        // Only a pull takes the files of the branch that is checked out.
        let kept = current.filter(|_| action.name != "pull");
        for spec in args.operands.iter().skip(1).map(|text| Refspec::parse(text)) {
            let deletes = args.has("--delete") || action.name == "push" && spec.source.is("");
            let Some(written) = spec.destination.as_ref().or(deletes.then_some(&spec.source))
            else {
                continue;
            };
            let is_forced = spec.forced || args.has("--force");
            let spec = Refspec::new(full_name(&spec.source), full_name(written));
            let mut names = self.names_below(&[HEADS, TAGS]);
            names.retain(|name| {
                let Some(source) = spec.backward(name) else { return false };
                let is_missing = || {
                    let tracking = view.tracking_ref(&remote, &source);
                    tracking.is_none_or(|it| view.has_ref(&it) == Ok(false))
                };
                let goes = if spec.is_pattern() && is_missing() { prunes } else { is_forced };
                (goes || deletes) && Some(name) != kept.as_ref()
            });
            // What comes from a remote is held by its tracking ref, as far as it is known here.
            let is_local = remote.is(".") && !deletes && !spec.is_pattern();
            let source = spec.source.strip_prefix(HEADS).filter(|_| is_local);
            let target = source.map_or(Ok(None), |source| view.resolve(&source));
            losses.extend(self.lost_with(&names, &names, spec.target().require().and(target)));
        }
        if prunes && args.has("--prune-tags") {
            let (tags, doubt) = (self.names_below(&[TAGS]), "the remote may lack some of the tags");
            losses.extend(self.lost_with(&tags, &tags, Err(unknown(doubt))));
        }
        losses
    }
}

/// The ref that one side of a refspec stands for.
fn full_name(name: &Word) -> Word {
    match name.prefix().split_once('/') {
        Some(("refs", _)) => name.clone(),
        Some(("heads" | "tags" | "remotes", _)) => prefixed("refs/", name),
        _ => prefixed(HEADS, name),
    }
}

/// Whether the shell command `editor` takes commits out of a rebase's list.
///
/// `sed -i 2d` and `sed -i s/pick/drop/` do, and `sed -i '2,$s/pick/squash/'` does not.
fn drops_lines(editor: &Word) -> Truth {
    const KEEPS: &str =
        r"s[/|#][^/|#]*[/|#](pick|reword|edit|squash|fixup|[prefs])\b[^/|#]*[/|#]g?";
    const NEUTRAL: &str = r#"\s-[eiEpr]+(\.\w+)?\b|/[^/]*/|\b(if|unless)\b|[^a-zA-Z\x00]"#;
    const DROPS: &str = r"\bdrop\b|[\d$/!]\s*d\b|/#";
    let regex = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let (program, script) = editor.marked().split_once(' ').unwrap_or((editor.marked(), ""));
    let unsure = || Truth::Unknown(unknown("the sequence editor may drop commits"));
    match program.rsplit('/').next().unwrap_or(program) {
        "true" | ":" | "touch" | "cat" | "head" | "echo" if !script.contains('>') => Truth::No,
        // A person decides.
        "vi" | "vim" | "nano" if script.is_empty() => Truth::No,
        "sed" | "gsed" | "perl" => {
            let rest = format!(" {}", regex(KEEPS).replace_all(script, ""));
            let has_other = !regex(NEUTRAL).replace_all(&rest, "").is_empty();
            Truth::from(regex(DROPS).is_match(&rest)).or(|| Truth::from(has_other).and(unsure))
        }
        _ => unsure(),
    }
}
