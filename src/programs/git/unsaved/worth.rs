//! Which files are work, going by their names. Build output, dependencies and caches can be made again.

use std::path::Path;

use crate::names::is_among;
use crate::secrets::{backed_up, is_credential_file};
use crate::world::Context;

const DISPOSABLE_DIRECTORIES: &str = "node_modules bower_components .pnpm-store .npm .yarn-cache \
    _build _site obj htmlcov .nyc_output .tmp .cache Caches storybook-static .docusaurus .astro \
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs .venv venv \
    site-packages .ipynb_checkpoints .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular \
    .gradle .m2 .dart_tool .terraform .stack-work .zig-cache zig-out DerivedData Pods CMakeFiles \
    .Trash .rustup test-results playwright-report";

/// Directories of source code have these names too, as in `src/build`.
const AMBIGUOUS_DIRECTORIES: &str = "target build dist out coverage tmp temp";

/// Each marks the top of a package, where its build output goes.
const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py setup.cfg requirements.txt \
    go.mod pom.xml build.gradle build.gradle.kts build.sbt CMakeLists.txt Makefile meson.build \
    pubspec.yaml Gemfile composer.json deno.json mix.exs .git";

/// Below the home.
const CACHES: [&str; 4] = [".cargo/registry", ".cargo/git", "go/pkg", ".local/share/Trash"];

const DISPOSABLE_ENDINGS: &str = "pyc pyo o obj a so dylib dll exe class rlib gcda gcno tsbuildinfo \
    log tmp temp orig rej swp swo pid prof test out DS_Store coverage eslintcache";

const PRECIOUS_ENDINGS: &str =
    "sqlite sqlite3 db duckdb mdb rdb tfstate tfvars key p12 pfx jks keystore";

/// Each marks the data directory of a database server.
const PRECIOUS_NAMES: &str = "PG_VERSION ibdata1 WiredTiger";

/// A package manager writes these from the manifest beside them.
const LOCK_FILES: &str = "package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb Cargo.lock \
    go.sum uv.lock poetry.lock pdm.lock Pipfile.lock Gemfile.lock composer.lock";

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

fn ending(path: &Path) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// Whether all in the directory at `path` can be made again, if git tracks none of it.
pub(crate) fn is_disposable_directory(path: &Path) -> bool {
    let name = name(path);
    is_among(name, DISPOSABLE_DIRECTORIES)
        || is_among(name, AMBIGUOUS_DIRECTORIES)
        || name.ends_with(".egg-info")
        || name.starts_with("cmake-build-")
        || CACHES.iter().any(|cache| path.ends_with(cache))
}

/// Whether the directory at `path` has a name such as `build`, but is not at the top of a package.
pub(super) fn may_be_source(path: &Path, context: &Context) -> bool {
    let is_beside = |name| context.entry(&path.with_file_name(name)) != Ok(None);
    is_among(name(path), AMBIGUOUS_DIRECTORIES) && !MANIFESTS.split_whitespace().any(is_beside)
}

pub(super) fn is_disposable_file(path: &Path) -> bool {
    is_among(ending(path), DISPOSABLE_ENDINGS)
        || path.as_os_str().as_encoded_bytes().ends_with(b"~")
}

/// What must be kept for the sake of the file at `path`: that file, or the data directory that it marks.
pub(super) fn whole_of(path: &Path) -> &Path {
    path.parent().filter(|_| is_among(name(path), PRECIOUS_NAMES)).unwrap_or(path)
}

pub(super) fn is_lock_file(path: &Path) -> bool {
    is_among(name(path), LOCK_FILES)
}

/// Whether the file at `path` is work even if it is ignored: a secret, a database or a backup of one.
pub(crate) fn is_precious(path: &Path) -> bool {
    is_among(ending(path), PRECIOUS_ENDINGS)
        || !is_disposable_file(path)
            && backed_up(name(path)).map(Path::new).is_some_and(is_precious)
        || is_among(name(path), PRECIOUS_NAMES)
        || is_credential_file(path)
}
