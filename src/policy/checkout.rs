//! `repo` and `branch` on a rule about files: they describe the checkout that holds the file.

use std::path::Path;

use smol_str::SmolStr;

use super::judge::{Judge, matches_any};
use super::rule::Rule;
use crate::answer::{Known, Truth};
use crate::fs::Target;
use crate::platform::is_written_as_path;
use crate::programs::git::{Checkout, Repository};
use crate::scan::Command;

impl Judge<'_> {
    /// Whether `target`, an effect of `command`, lands in one of the rule's repositories while one
    /// of its branches is checked out there.
    pub fn test_checkout(self, rule: &Rule, command: &Command, target: &Target) -> Truth {
        if !rule.has_git_filters() {
            return Truth::Yes;
        }
        let test = |path: &Path| {
            self.is_rules_checkout(rule, command, path).unwrap_or_else(Truth::Unknown)
        };
        // For `src/$NAME`, that is `src/`.
        let known = target.real.known().or_else(|| Some(target.real.prefix().rsplit_once('/')?.0));
        let known = known.map(Path::new).filter(|path| path.has_root());
        // A tree, or a path with holes, may hold a checkout that it does not name. Those that are
        // looked at are the rule's own, and the one in which the agent works.
        let is_wide = target.effect.recursive || target.real.has_open_hole();
        let named = rule.repo.iter().filter(|name| is_written_as_path(name));
        let others = named.map(|path| self.layer.locate(path, self.context));
        let others = others.chain(self.context.directory().map(Path::to_owned)).filter(|_| is_wide);
        let others = others.map(|path| self.context.real_path(&path));
        let inside = others.filter(|path| known.is_none_or(|known| path.starts_with(known)));
        known.map_or(Truth::No, test).or(|| Truth::any(inside.map(|path| test(&path))))
    }

    /// As [`Judge::test_checkout`], for an approval: it must hold wherever `target` may land.
    pub fn is_surely_in_checkout(self, rule: &Rule, command: &Command, target: &Target) -> bool {
        let holds =
            |path: &str| self.is_rules_checkout(rule, command, path.as_ref()) == Ok(Truth::Yes);
        !rule.has_git_filters() || target.places().all(|place| place.known().is_some_and(holds))
    }

    fn is_rules_checkout(self, rule: &Rule, command: &Command, path: &Path) -> Known<Truth> {
        let Some(Checkout { repository, branch }) = Checkout::holding(path, &command.call)? else {
            return Ok(Truth::No);
        };
        let is_named = |name| self.is_named(&repository, name).unwrap_or_else(Truth::Unknown);
        let on_branch = || match branch {
            _ if !rule.has_refs() => Truth::Yes,
            Ok(branch) => branch.map_or(Truth::No, |name| matches_any(&rule.branch, &name)),
            Err(why) => Truth::Unknown(why),
        };
        let in_repository = Truth::from(rule.repo.is_empty());
        Ok(in_repository.or(|| Truth::any(rule.repo.iter().map(is_named))).and(on_branch))
    }

    /// Whether `name` is a path in `repository`, or names one of its remotes.
    fn is_named(self, repository: &Repository, name: &SmolStr) -> Known<Truth> {
        if is_written_as_path(name) {
            let wanted =
                Repository::containing(&self.layer.locate(name, self.context), self.context)?;
            return Ok((wanted.as_ref() == Some(repository)).into());
        }
        let remotes = repository.remotes(self.context)?;
        let urls = remotes.iter().flat_map(|remote| remote.push_urls.iter().chain([&remote.url]));
        Ok(Truth::any(urls.map(|url| url.is_named_by(name))))
    }
}
