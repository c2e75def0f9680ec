//! The remotes that a git call finds, and their URLs.

use super::config::key;
use super::view::{Head, View};
use super::words::{Refspec, unknown};
use super::{Destination, Remote, Url};
use crate::answer::{Known, Reason, Truth};
use crate::word::Word;

impl View<'_> {
    pub fn remote_names(&self) -> Known<Vec<Word>> {
        let mut names = Vec::new();
        for setting in &self.config().0 {
            let name = match &setting.key {
                key if key.known().is_none() && key.matches("remote.*.url") == Truth::No => None,
                key if key.prefix().starts_with("remote.") => setting.subsection(),
                key if key.known().is_some() => None,
                key => return setting.value.clone().and(Err(key.reason())),
            };
            names.extend(name.filter(|name| !names.contains(name)));
        }
        Ok(names)
    }

    pub fn remotes(&self) -> Known<Vec<Remote>> {
        let mut remotes = Vec::new();
        for name in self.remote_names()? {
            let Some(url) = self.fetch_url(&name)? else { continue };
            let push_urls =
                self.push_urls(&name).into_iter().map(|url| Ok(self.locate(&url?)?.url().clone()));
            remotes.push(Remote {
                name: name.require()?.to_owned(),
                url: self.locate(&url)?.url().clone(),
                push_urls: push_urls.collect::<Known<_>>()?,
                gh_resolved: self
                    .config()
                    .text(key("remote", &name, "gh-resolved"))?
                    .map(str::to_owned),
            });
        }
        Ok(remotes)
    }

    /// The remote that `head` fetches from: its upstream's, the only remote, or `origin`.
    ///
    /// A URL that the command has `named` counts as one more remote, as it does in git.
    pub fn fetch_remote(&self, head: &Head, named: Option<&Word>) -> Known<Word> {
        let only = self.remote_names().map(|mut names| {
            names.extend(named.filter(|name| !names.contains(name)).cloned());
            <[Word; 1]>::try_from(names).map_or("origin".into(), |[only]| only)
        });
        self.branch_setting(head, "remote", only)
    }

    /// The remote that a push goes to when it names none.
    pub fn push_remote(&self) -> Known<Word> {
        let head =
            self.head().unwrap_or_else(|_| Head::Branch(Word::unknown("the current branch")));
        let default =
            self.config().get_or(&"remote.pushdefault".into(), self.fetch_remote(&head, None));
        self.branch_setting(&head, "pushremote", default)
            .map_err(|reason| self.head().err().unwrap_or(reason))
    }

    fn branch_setting(&self, head: &Head, name: &str, default: Known<Word>) -> Known<Word> {
        match head {
            Head::Branch(branch) => self.config().get_or(&key("branch", branch, name), default),
            Head::Detached => default,
        }
    }

    /// The values of `remote.REMOTE.url` or `.pushurl`, where an empty one clears the list.
    pub fn urls(&self, remote: &Word, name: &str) -> Vec<Known<Word>> {
        let values = self.config().all(key("remote", remote, name)).rev();
        let mut urls: Vec<_> = values
            .take_while(|url| !matches!(url, Ok(url) if url.is("")))
            .map(Known::<&Word>::cloned)
            .collect();
        urls.reverse();
        urls
    }

    pub fn fetch_url(&self, remote: &Word) -> Known<Option<Word>> {
        let Some(url) = self.urls(remote, "url").into_iter().next().transpose()? else {
            return Ok(None);
        };
        let (rewritten, doubt) = self.rewrite(&url, "url.*.insteadof");
        doubt.map_or(Ok(Some(rewritten.unwrap_or(url))), Err)
    }

    /// Where a push to `remote`, which is a name or a URL, goes.
    ///
    /// Git takes the first of these that gives any: `pushurl`, the `url`s that a `pushInsteadOf`
    /// rewrites, and all `url`s. `insteadOf` applies to the first and the last.
    pub fn push_urls(&self, remote: &Word) -> Vec<Known<Word>> {
        let mut doubt = remote.require().err();
        let mut known = |urls: Vec<Known<Word>>| -> Vec<Word> {
            urls.into_iter()
                .filter_map(|url| url.map_err(|reason| doubt = Some(reason)).ok())
                .collect()
        };
        let (explicit, mut urls) =
            (known(self.urls(remote, "pushurl")), known(self.urls(remote, "url")));
        if remote.marked().contains([':', '/']) && urls.is_empty() {
            (urls, doubt) = (vec![remote.clone()], None);
        } else if urls.is_empty() && doubt.is_none() {
            doubt = self.legacy_remote(remote);
            urls.push(remote.clone());
        }
        let mut rewrite = |url: &Word, glob| {
            let (rewritten, unsure) = self.rewrite(url, glob);
            doubt = doubt.take().or(unsure);
            rewritten
        };
        let mut found = Vec::new();
        if explicit.is_empty() {
            found.extend(urls.iter().filter_map(|url| rewrite(url, "url.*.pushinsteadof")));
        }
        if found.is_empty() {
            let urls = if explicit.is_empty() { urls } else { explicit };
            found.extend(
                urls.into_iter().map(|url| rewrite(&url, "url.*.insteadof").unwrap_or(url)),
            );
        }
        found.into_iter().map(Ok).chain(doubt.map(Err)).collect()
    }

    /// Why the URL of `remote` is not known, if it is in `.git/remotes` as in very old repositories.
    fn legacy_remote(&self, remote: &Word) -> Option<Reason> {
        let (store, name) = (
            &self.repository().ok()??.common_dir,
            remote.known().filter(|name| !name.starts_with('.'))?,
        );
        let is_there =
            |directory: &&str| matches!(self.entry(&store.join(directory).join(name)), Ok(Some(_)));
        let directory = ["remotes", "branches"].into_iter().find(is_there)?;
        Some(unknown(format!("the remote {remote} is described in .git/{directory}")))
    }

    /// Applies the longest matching `insteadOf` rule among the keys that match `glob`.
    ///
    /// Also gives a reason if some rule is not known, and so may apply instead.
    fn rewrite(&self, url: &Word, glob: &str) -> (Option<Word>, Option<Reason>) {
        let (mut best, mut doubt) = (None, None);
        for rule in self.config().matching(glob) {
            match rule.and_then(|(setting, prefix)| Ok((setting.subsection(), prefix.require()?))) {
                Ok((Some(base), prefix)) if url.marked().starts_with(prefix) => {
                    if best.as_ref().is_none_or(|(_, length)| prefix.len() > *length) {
                        best = Some((base, prefix.len()));
                    }
                }
                Ok(_) => {}
                Err(reason) => doubt = Some(reason),
            }
        }
        (best.map(|(base, length)| base.then(url.slice(length..))), doubt)
    }

    /// The place that `url` names. A path starts at the top of the worktree.
    pub fn locate(&self, url: &Word) -> Known<Destination> {
        // In `https://$TOKEN@host/path`, the hole does not change where it goes.
        let text = url.marked();
        let url = match (text.find("://"), text.rfind('@')) {
            (Some(scheme), Some(at)) if url.known().is_none() && scheme < at => {
                url.slice(..scheme + 3).then(url.slice(at + 1..))
            }
            _ => url.clone(),
        };
        let parsed = Url::parse(url.require()?)
            .ok_or_else(|| unknown("a remote's URL goes through a helper program"))?;
        if parsed.host().is_some() {
            return Ok(Destination::new(parsed, None));
        }
        let path = self.git.call.expand_home(parsed.path()).path_from(&self.top());
        let mut found = None;
        for suffix in ["", ".git"] {
            let candidate =
                self.path(&Word::from(path.require()?.trim_end_matches('/')).then(suffix))?;
            found = found.or(self.repository_at(&candidate).ok().flatten());
        }
        let real = match &found {
            Some(repository) if repository.common_dir.ends_with(".git") => {
                repository.common_dir.with_file_name("")
            }
            Some(repository) => repository.common_dir.clone(),
            None => {
                self.state.keeps(&self.path(&path)?)?;
                self.path(&path)?
            }
        };
        Ok(Destination::new(
            Url::local(crate::platform::path_text(&real).trim_end_matches('/')),
            found,
        ))
    }

    pub fn fetch_refspecs(&self, remote: &Word) -> Vec<Refspec> {
        self.config().all(key("remote", remote, "fetch")).flatten().map(Refspec::parse).collect()
    }

    /// The local ref that mirrors the ref `name` of `remote`.
    pub fn tracking_ref(&self, remote: &Word, name: &Word) -> Option<Word> {
        self.fetch_refspecs(remote)
            .iter()
            .filter(|spec| spec.destination.is_some())
            .find_map(|spec| spec.forward(name))
    }

    /// The local ref that mirrors the upstream of the branch that is checked out.
    pub fn upstream(&self) -> Known<Option<Word>> {
        self.head()?.branch().map_or(Ok(None), |branch| self.upstream_of(branch))
    }

    pub fn upstream_of(&self, branch: &Word) -> Known<Option<Word>> {
        let setting = |name| self.config().get(key("branch", branch, name));
        Ok(match setting("remote")?.zip(setting("merge")?) {
            Some((remote, merge)) if remote.is(".") => Some(merge.clone()),
            upstream => upstream.and_then(|(remote, merge)| self.tracking_ref(remote, merge)),
        })
    }

    /// The remote, and its ref, that the local ref `name` mirrors.
    pub fn tracked_by(&self, name: &Word) -> Known<Option<(Word, Word)>> {
        let source = |remote: &Word| {
            let specs = self.fetch_refspecs(remote);
            specs
                .iter()
                .filter(|spec| spec.destination.is_some())
                .find_map(|spec| spec.backward(name))
        };
        Ok(self
            .remote_names()?
            .into_iter()
            .find_map(|remote| source(&remote).map(|source| (remote, source))))
    }
}
