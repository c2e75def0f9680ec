//! The commands that configure remotes, fetch from them and push to them.

use super::super::argv::GitAction;
use super::super::config::{Config, Edit, Setting, key};
use super::super::disk::RefTarget;
use super::super::push;
use super::super::words::{HEADS, REMOTES, Refspec, TAGS, anything_after, prefixed, unknown};
use super::step::{Prospect, Step};
use super::{Change, RefChange};
use crate::answer::{Known, Reason};
use crate::word::Word;

impl Step<'_> {
    pub fn remote(&mut self, action: &GitAction, unfollowed: &Reason) -> Known<()> {
        let args = &action.args;
        if let Some(word) = args.open.filter(|word| word.may_split()) {
            return Err(word.reason());
        }
        if matches!(action.verb(), "update" | "prune") || args.has("--fetch") {
            self.lose_refs(REMOTES, unfollowed);
        }
        let (Some(name), second) = (action.operand(0), action.operand(1)) else { return Ok(()) };
        self.fails_if(self.has_own_remote(name).map(|exists| exists == (action.verb() == "add")));
        match (action.verb(), second) {
            ("add", Some(url)) => {
                let side =
                    args.get("--mirror").map(|given| given.value.clone().unwrap_or_default());
                self.add_remote(name, url, side.is_some_and(|side| !side.is("fetch")));
            }
            ("set-url", Some(url)) => {
                let key = key("remote", name, if args.has("--push") { "pushurl" } else { "url" });
                self.edit(match args.has("--delete") || args.operands.len() > 2 {
                    _ if args.has("--add") => Edit::Add(Setting::new(&key, url)),
                    true => Edit::forget(key, unfollowed.clone()),
                    false => Edit::Set(Setting::new(&key, url)),
                });
            }
            ("remove" | "rm", _) => self.rename_remote(name, None, unfollowed)?,
            ("rename", Some(new)) => {
                self.fails_if(self.has_own_remote(new));
                self.rename_remote(name, Some(new), unfollowed)?;
            }
            ("set-branches", _) => self
                .edit(Edit::Add(Setting::new(&key("remote", name, "fetch"), anything_after("")))),
            _ => {}
        }
        Ok(())
    }

    pub fn add_remote(&mut self, name: &Word, url: &Word, mirrors: bool) {
        self.edit(Edit::set(key("remote", name, "url"), url));
        self.set_default_fetch(name);
        if mirrors {
            self.edit(Edit::set(key("remote", name, "mirror"), "true"));
        }
    }

    fn set_default_fetch(&mut self, remote: &Word) {
        let refspec = prefixed("+refs/heads/*:refs/remotes/", remote).then("/*");
        self.edit(Edit::set(key("remote", remote, "fetch"), refspec));
    }

    /// The settings in the repository's own file, which is the only one that `git remote` edits.
    fn own_settings(&self) -> Known<Vec<Setting>> {
        let file = self.view.repository()?.map(|here| here.common_dir.join("config"));
        Ok(file.map(|file| self.view.settings_in(&file)).unwrap_or_default())
    }

    fn has_own_remote(&self, name: &Word) -> Known<bool> {
        let (own, glob) = (Config(self.own_settings()?), format!("remote.{}.*", name.require()?));
        match own.matching(&glob).next() {
            Some(found) => found.map(|_| true),
            None if self.view.remote_names()?.contains(name) => {
                Err(unknown(format!("another file configures the remote {name}")))
            }
            None => Ok(false),
        }
    }

    /// Renames or removes the remote `old`, and the settings that refer to it.
    fn rename_remote(&mut self, old: &Word, new: Option<&Word>, reason: &Reason) -> Known<()> {
        let section = prefixed("remote.", old);
        for name in self.view.ref_names(&format!("{REMOTES}{}/", old.require()?)) {
            self.change_ref(name?, RefChange::Deleted);
        }
        match new {
            Some(new) => {
                self.lose_refs(REMOTES, reason);
                self.edit(Edit::RenameSection {
                    from: section.clone(),
                    to: prefixed("remote.", new),
                });
                self.set_default_fetch(new);
                // What was written to an unknown file may be in the section that moves.
                for stray in Vec::from_iter(self.view.state.stray_settings()) {
                    if stray.key.marked().starts_with(section.then(".").marked()) {
                        let rest = stray.key.slice(section.marked().len()..);
                        let key = prefixed("remote.", new).then(rest);
                        self.edit(Edit::Add(Setting { key, value: Err(reason.clone()) }));
                    }
                }
            }
            None => self.edit(Edit::RemoveSection(section)),
        }
        // Git overrides a branch's remote in whichever file it is set, but not `remote.pushDefault`.
        let (config, mut settings) = (self.view.config(), self.own_settings()?);
        let is_in_force = |it: &&Setting| {
            it.key.prefix().starts_with("branch.") && config.get(it.key.clone()) == Ok(Some(old))
        };
        settings.extend(config.0.iter().filter(is_in_force).cloned());
        for setting in settings.iter().filter(|it| it.value.as_ref() == Ok(old)) {
            let (text, own) = (setting.key.marked(), setting.key.clone());
            let is_upstream = text.starts_with("branch.") && text.ends_with(".remote");
            if is_upstream || text.ends_with(".pushremote") || text == "remote.pushdefault" {
                self.edit(new.map_or(Edit::UnsetAll(own.clone()), |new| Edit::set(own, new)));
            }
            if let Some(branch) = setting.subsection().filter(|_| is_upstream && new.is_none()) {
                self.edit(Edit::UnsetAll(key("branch", &branch, "merge")));
            }
        }
        Ok(())
    }

    /// `git fetch`, and the fetch in `git pull` or `git subtree`.
    pub fn fetch(&mut self, action: &GitAction, reason: &Reason) {
        self.lose_refs(REMOTES, reason);
        if !action.args.has("-n") || action.name != "fetch" {
            self.lose_refs(TAGS, reason);
        }
        let specs = action.args.operands.iter().skip(1).map(|spec| Refspec::parse(spec));
        let written = specs.filter_map(|spec| spec.destination);
        for name in written.chain(action.args.value("--branch").cloned()) {
            let name =
                if name.prefix().starts_with("refs/") { name } else { prefixed(HEADS, &name) };
            match name.marked().find('*') {
                Some(star) => self.rewrite_refs(anything_after(name.slice(..star)), reason),
                None => self.change_ref(name, RefChange::Set(RefTarget::SomeCommit)),
            }
        }
        if action.args.has("--set-upstream") {
            self.lose_upstream(&anything_after(""), reason);
        }
        self.expect(Prospect::Unsure);
    }

    /// Notes the sources that `git push` names, or else the branch that is checked out.
    fn keep_pushed(&mut self, action: &GitAction) {
        let written = action.args.operands.iter().skip(1).map(|text| Refspec::parse(text).source);
        let mut sources: Vec<_> = written.collect();
        if action.has_any(&["--all", "--mirror"]) {
            sources.extend(self.view.ref_names(HEADS).into_iter().flatten());
        } else if sources.is_empty() && !action.args.has("--tags") {
            sources.push("HEAD".into());
        }
        let branch = self.view.head().ok().and_then(|head| head.branch().cloned());
        for source in sources.into_iter().filter(|_| !action.args.has("--delete")) {
            self.record(Change::Kept(
                branch.clone().filter(|_| source.is("HEAD")).unwrap_or(source),
            ));
        }
    }

    /// A push makes remote-tracking refs, and can set the upstream of the branches that it sends.
    pub fn push(&mut self, action: &GitAction, reason: &Reason) {
        let unsure = RefChange::Unsure { reason: reason.clone(), moves: false };
        self.change_ref(anything_after(REMOTES), unsure);
        if action.operand(0).is_some_and(|remote| remote.is(".")) {
            self.rewrite_refs(anything_after("refs/"), reason);
        }
        self.expect(Prospect::Unsure);
        self.keep_pushed(action);
        let by_default = || self.view.config().is_true("push.autosetupremote") != Ok(false);
        if !action.args.has("--set-upstream") && !by_default() {
            return;
        }
        let plan = push::plan(self.view, action);
        let Some(remote) = &plan.new_upstream else { return };
        for update in &plan.updates {
            let Ok(update) = update else { return self.lose_upstream(&anything_after(""), reason) };
            let branch = update.source().and_then(|source| source.strip_prefix(HEADS));
            if let Some(branch) = branch.filter(|_| update.name().prefix().starts_with(HEADS)) {
                self.set_upstream(&branch, remote, update.name());
            }
        }
    }
}
