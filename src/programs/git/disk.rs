//! Git's files as they are before the text runs.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use gix_hash::{Kind, ObjectId};
use gix_ref::packed;
use smol_str::SmolStr;

use super::Repository;
use super::config::{self, Config, Setting};
use super::words::unknown;
use crate::answer::Known;
use crate::world::{Context, Entry, is_missing};

/// What a ref points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum RefTarget {
    /// An object that may be a commit or an annotated tag.
    Object(ObjectId),
    Commit(ObjectId),
    /// An annotated tag, and the commit that it points to if that is known.
    Annotation(Option<ObjectId>),
    /// Another ref.
    Ref(SmolStr),
    /// A commit whose id is not known.
    SomeCommit,
}

impl RefTarget {
    /// The id of the object, or of the one that a tag points to.
    pub fn id(&self) -> Option<ObjectId> {
        match *self {
            RefTarget::Object(id) | RefTarget::Commit(id) => Some(id),
            RefTarget::Annotation(tagged) => tagged,
            RefTarget::Ref(_) | RefTarget::SomeCommit => None,
        }
    }
}

/// The bytes that are read of `packed-refs`, which outgrows the limit on scripts with ease.
const MAX_LIST_LENGTH: usize = 32 << 20;

pub(super) struct Disk<'a> {
    pub context: &'a Context,
}

impl<'a> Disk<'a> {
    pub fn new(context: &'a Context) -> Disk<'a> {
        Disk { context }
    }

    /// The text of a small file such as `HEAD`, without its line end.
    pub fn line(&self, path: &Path) -> Known<Option<String>> {
        self.context.cached(path, || {
            Ok(self
                .context
                .read(path)?
                .map(|bytes| bytes.trim_ascii_end().to_str_lossy().into_owned()))
        })
    }

    pub fn settings(&self, path: &Path) -> Vec<Setting> {
        let read = || {
            if path == Path::new("/dev/null") {
                return Ok(Vec::new());
            }
            let Some(bytes) = self.context.read(path)? else { return Ok(Vec::new()) };
            config::parse(&bytes).ok_or_else(|| {
                unknown(format!("{} is not valid git configuration", path.display()))
            })
        };
        self.context
            .cached(path, || read().unwrap_or_else(|reason| vec![Setting::anything(reason)]))
    }

    /// The hash function of `repository`, if gitoxide may open its objects and its index.
    pub fn object_format(&self, repository: &Repository) -> Known<Kind> {
        if !self.context.world().is_real_disk() {
            return Err(unknown("git's objects and index are read only from the real disk"));
        }
        let config = Config(self.settings(&repository.common_dir.join("config")));
        let name = config.text("extensions.objectformat")?.unwrap_or("sha1");
        name.parse().map_err(|_| unknown("the repository has an unknown object format"))
    }

    /// The ref with the full name `name`, in the repository whose common directory is `store`.
    pub fn find_ref(&self, store: &Path, name: &str) -> Known<Option<RefTarget>> {
        let path = store.join(name);
        match gix_ref::FullName::try_from(name) {
            Ok(_) => self.context.cached(&path, || self.read_ref(store, name, &path)),
            Err(_) => Ok(None),
        }
    }

    fn read_ref(&self, store: &Path, name: &str, path: &Path) -> Known<Option<RefTarget>> {
        match self.context.entry(path)? {
            Some(Entry::Directory) | None => self.packed(store, name, |mut refs| {
                let found = refs.next().transpose().ok()?.filter(|it| it.name.as_bstr() == name);
                Some(found.map(|found| match found.object {
                    Some(_) => RefTarget::Annotation(Some(found.object())),
                    None => RefTarget::Commit(found.target()),
                }))
            }),
            Some(_) => Ok(self.line(path)?.map(|line| loose_target(&line))),
        }
    }

    /// The full names of the refs that start with `prefix`, which ends in a slash.
    pub fn ref_names(&self, store: &Path, prefix: &str) -> Known<Vec<String>> {
        const MAX_LOOSE: usize = 20_000;
        let mut names: Vec<_> = self.packed(store, prefix, |refs| {
            refs.map(|found| Some(found.ok()?.name.as_bstr().to_str_lossy().into_owned())).collect()
        })?;
        let mut pending = vec![prefix.to_owned()];
        let mut seen = 0;
        while let Some(directory) = pending.pop() {
            for child in self.context.children(&store.join(&directory))?.unwrap_or_default().iter()
            {
                let name = format!("{directory}{}", child.name);
                seen += 1;
                if seen > MAX_LOOSE {
                    return Err(unknown("the repository has too many loose refs"));
                }
                if self.context.is_directory(&store.join(&name), child) {
                    pending.push(name + "/");
                } else if !name.ends_with(".lock") {
                    names.push(name);
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// The packed refs whose names start with `prefix`. They are found by bisection.
    fn packed<T>(
        &self,
        store: &Path,
        prefix: &str,
        read: impl FnOnce(packed::Iter) -> Option<T>,
    ) -> Known<T> {
        let buffer = self.context.cached(store, || self.read_packed(store).map(Arc::new))?;
        buffer.iter_prefixed(prefix.into()).ok().and_then(read).ok_or_else(|| unreadable(store))
    }

    fn read_packed(&self, store: &Path) -> Known<packed::Buffer> {
        if self.context.entry(&store.join("reftable"))?.is_some() {
            return Err(reftable());
        }
        let bytes = match self.context.world().read(&store.join("packed-refs"), 0..MAX_LIST_LENGTH)
        {
            Ok(bytes) if bytes.len() < MAX_LIST_LENGTH => bytes,
            Err(error) if is_missing(&error) => Vec::new(),
            _ => return Err(unreadable(store)),
        };
        let first = bytes.lines().find(|line| !line.starts_with(b"#"));
        let hash = first.and_then(|line| Kind::from_hex_len(line.find_byte(b' ')?));
        packed::Buffer::from_bytes(&bytes, hash.unwrap_or(Kind::Sha1))
            .map_err(|_| unreadable(store))
    }
}

pub(super) fn loose_target(line: &str) -> RefTarget {
    match line.strip_prefix("ref:") {
        Some(name) => RefTarget::Ref(name.trim().into()),
        None => {
            ObjectId::from_hex(line.as_bytes()).map_or(RefTarget::SomeCommit, RefTarget::Object)
        }
    }
}

fn unreadable(store: &Path) -> crate::Reason {
    unknown(format!("{} cannot be read", store.join("packed-refs").display()))
}

pub(super) fn reftable() -> crate::Reason {
    unknown("the repository keeps its refs in a reftable")
}
