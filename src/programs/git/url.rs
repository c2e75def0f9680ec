//! The identity of a remote repository, whatever its spelling.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;

use gix_url::Scheme;
use smol_str::SmolStr;

use crate::answer::{Cause, Truth};
use crate::text::printable;

/// Where a repository is. The scp, ssh, https, file and path spellings of one compare equal.
///
/// It keeps no user, password, port or query, so it is safe to show.
///
/// ```
/// use cmdscan::git::Url;
///
/// let url = Url::parse("https://me:token@github.com/acme/app.git").unwrap();
/// assert_eq!(Some(&url), Url::parse("git@github.com:acme/app").as_ref());
/// assert_eq!(url.to_string(), "github.com/acme/app");
/// ```
#[derive(Clone, Debug)]
pub struct Url {
    /// In lower case. `None` is this machine.
    host: Option<SmolStr>,
    path: SmolStr,
    /// The host's name is looked up in ssh's configuration first.
    over_ssh: bool,
}

impl Url {
    /// Reads a URL or a path as git does. `None` if it is neither.
    pub fn parse(text: &str) -> Option<Url> {
        let url = gix_url::parse(text).ok()?;
        let path = url.path.to_string();
        match (&url.scheme, url.host()) {
            (Scheme::File, _) => Some(Url::local(&path)),
            (Scheme::Http | Scheme::Https, Some(host)) => {
                Some(Url::from_parts(host, path.split(['?', '#']).next()?))
            }
            (scheme, Some(host)) => {
                Some(Url { over_ssh: *scheme == Scheme::Ssh, ..Url::from_parts(host, &path) })
            }
            (_, None) => None,
        }
    }

    /// The repository `path`, such as `acme/app`, on `host`.
    pub fn from_parts(host: &str, path: &str) -> Url {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        let host = match host.split_once('.') {
            Some((
                "www" | "ssh" | "altssh",
                forge @ ("github.com" | "gitlab.com" | "bitbucket.org"),
            )) => forge,
            _ => &host,
        };
        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()),
                _ => segments.push(segment),
            }
        }
        let path = without_git_suffix(&segments.join("/")).into();
        Url { host: Some(host.into()), path, over_ssh: false }
    }

    pub(super) fn local(path: &str) -> Url {
        Url { host: None, path: crate::platform::spelling(path).into(), over_ssh: false }
    }

    /// The host's name, or `None` for a repository on this machine.
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    /// The path on the host, such as `acme/app`, or on this machine.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path, for a repository on this machine.
    pub fn local_path(&self) -> Option<&Path> {
        self.host.is_none().then(|| Path::new(self.path()))
    }

    /// Whether a `--repo` filter names it: a URL, `owner/name` or `host/owner/name`.
    pub(crate) fn is_named_by(&self, filter: &str) -> Truth {
        if filter.contains(':') || filter.starts_with('/') {
            return Url::parse(filter).map_or(Truth::No, |other| self.is_same(&other));
        }
        let Some(host) = self.host() else { return Truth::No };
        let wanted = without_git_suffix(filter).to_ascii_lowercase();
        let whole = format!("/{host}/{}", self.path.to_ascii_lowercase());
        Truth::from(whole.ends_with(&format!("/{wanted}"))).or(|| match wanted.split_once('/') {
            Some((host, path)) if host.contains('.') => self.is_same(&Url::from_parts(host, path)),
            _ => Truth::No,
        })
    }

    /// As `==`, but unknown where a name such as `github-work` may be ssh's alias for the other host.
    pub(crate) fn is_same(&self, other: &Url) -> Truth {
        let may_stand_for = |alias: &Url, real: &Url| match (alias.host(), real.host()) {
            (Some(name), Some(host)) => {
                alias.over_ssh && (!name.contains('.') || name.contains(host))
            }
            _ => false,
        };
        if self == other {
            Truth::Yes
        } else if self.path.eq_ignore_ascii_case(&other.path)
            && (may_stand_for(self, other) || may_stand_for(other, self))
        {
            let text = format!("ssh's configuration decides whether {self} is {other}");
            Truth::Unknown(Cause::Repository.because(text))
        } else {
            Truth::No
        }
    }

    /// Forges ignore the case of a path; a disk may not.
    fn identity(&self) -> (Option<&str>, String) {
        match self.host() {
            Some(host) => (Some(host), self.path.to_ascii_lowercase()),
            None => (None, without_git_suffix(&self.path).to_owned()),
        }
    }
}

fn without_git_suffix(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/')
}

impl PartialEq for Url {
    fn eq(&self, other: &Url) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Url {}

impl Hash for Url {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(host) = self.host() {
            write!(f, "{}/", printable(host))?;
        }
        f.write_str(&printable(&self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::Url;
    use crate::Answer::{No, Unknown, Yes};

    #[test]
    fn spellings_of_one_repository_are_equal() {
        for text in [
            "git@github.com:acme/app.git",
            "github.com:/acme/app",
            "ssh://git@ssh.github.com:443/acme/app.git",
            "git+ssh://git@github.com/acme/app",
            "https://me:secret@GitHub.com/Acme/App.git/",
            "https://github.com/acme//x/../app?token=secret",
            "git://github.com/acme/app",
        ] {
            let url = Url::parse(text).unwrap();
            assert_eq!(url, Url::from_parts("github.com", "acme/app"), "{text}");
            assert!(!format!("{url} {url:?}").contains("secret"), "{text}");
        }
        assert_eq!(Url::parse("file:///srv/app.git"), Url::parse("/srv/app/.git/"));
        assert_ne!(Url::parse("/srv/app"), Url::parse("/srv/App"));
    }

    #[test]
    fn filters_name_whole_segments() {
        let named = |url, filter| Url::parse(url).unwrap().is_named_by(filter).answer();
        assert_eq!(named("git@github.com:acme/app.git", "acme/app"), Yes);
        assert_eq!(named("git@github.com:acme/app.git", "github.com/acme/app"), Yes);
        assert_eq!(named("git@github.com:not-acme/app.git", "acme/app"), No);
        assert_eq!(named("git@github.com:acme/app.git", "https://gitlab.com/acme/app"), No);
        assert_eq!(named("work:acme/app.git", "https://github.com/acme/app"), Unknown);
        assert_eq!(named("/srv/acme/app.git", "acme/app"), No);
    }
}
