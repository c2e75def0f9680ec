//! The fixture that integration tests share.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod corpus;
pub mod shapes;

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cmdscan::{Context, System};

/// A temporary home, and with [`Fixture::with_repositories`] the world of `fixture.sh`.
pub struct Fixture {
    root: PathBuf,
    _directory: tempfile::TempDir,
}

/// What a process printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Fixture {
    /// An empty `home` and an empty `repos/app`.
    pub fn empty() -> Fixture {
        let fixture = Fixture::root_only();
        fs::create_dir_all(fixture.home()).unwrap();
        fs::create_dir_all(fixture.app()).unwrap();
        fixture
    }

    pub fn with_repositories() -> Fixture {
        let fixture = Fixture::root_only();
        if let Some(built) = std::env::var_os("CMDSCAN_FIXTURE") {
            // wine has neither bash nor git, so `.ci/windows` runs the script beforehand.
            fixture.copy_tree(Path::new(&built), &fixture.root);
            return fixture;
        }
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/support/fixture.sh");
        let built = Command::new("bash")
            .arg(script)
            .arg(&fixture.root)
            .env_clear()
            .envs(fixture.variables())
            .output()
            .unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        fixture
    }

    fn root_only() -> Fixture {
        // A path with a capital is compared twice, so the benchmark gate needs one in every run.
        let directory = tempfile::TempDir::with_prefix(".tmpX").unwrap();
        let root = match cfg!(windows) {
            true => directory.path().to_str().unwrap().replace('\\', "/").into(),
            false => directory.path().canonicalize().unwrap(),
        };
        Fixture { root, _directory: directory }
    }

    /// Copies a tree in which `@ROOT@` stands for the fixture's own directory.
    fn copy_tree(&self, from: &Path, to: &Path) {
        if from.is_file() {
            let bytes = fs::read(from).unwrap();
            let text =
                str::from_utf8(&bytes).map(|it| it.replace("@ROOT@", self.root.to_str().unwrap()));
            return fs::write(to, text.as_ref().map_or(&bytes[..], String::as_bytes)).unwrap();
        }
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy_tree(&entry.path(), &to.join(entry.file_name()));
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Where commands start.
    pub fn app(&self) -> PathBuf {
        self.root.join("repos/app")
    }

    /// Writes a file at `path` from [`Fixture::app`]. One that starts with `#!` is made executable.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.app().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &contents).unwrap();
        #[cfg(unix)]
        if contents.as_ref().starts_with(b"#!") {
            use std::os::unix::fs::PermissionsExt;
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        path
    }

    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let home = self.home().display().to_string();
        let separator = if cfg!(windows) { ';' } else { ':' };
        let path = format!("{home}/bin{separator}{}", std::env::var("PATH").unwrap());
        vec![("HOME", home), ("PATH", path), ("GIT_CONFIG_NOSYSTEM", "1".into())]
    }

    pub fn context(&self) -> Context {
        Context::new(System::with_variables(self.variables())).in_directory(self.app())
    }

    /// `program`, set to start in [`Fixture::app`] with only the fixture's variables.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.app()).env_clear().envs(self.variables());
        command
    }

    /// Runs the real binary.
    #[cfg(feature = "cli")]
    pub fn cmdscan(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
        run(self.command(env!("CARGO_BIN_EXE_cmdscan")).args(args), stdin)
    }
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // A program that does not need its input may close the pipe first.
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// The files of `registry/read-only/`.
pub fn read_only_lists() -> Vec<toml::Table> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("registry/read-only");
    let mut paths: Vec<_> = fs::read_dir(directory).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap().parse().unwrap()).collect()
}
