//! The words that entries are written in. `docs/programs.md` explains them with examples.

use serde::Deserialize;

/// How a program runs the words that follow its own options and operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Runs {
    /// As a program and its arguments, like `nice`.
    #[default]
    Argv,
    /// Joined by blanks and given to a shell, like `ssh`.
    Joined,
    /// Each word is a shell command, like `hyperfine`.
    Each,
    /// One word is a shell command and several are an argv, like `tmux new-session`.
    Either,
    /// As the arguments of a shell, like `su`.
    Shell,
    /// As keys typed at a shell, like `tmux send-keys`.
    Keys,
    /// Not at all: only its options or subcommands run something.
    Nothing,
}

/// A way in which a program differs from the plainest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Trait {
    /// A long option may be cut to a unique prefix, as with `getopt_long`.
    Abbreviates,
    /// Short options do not bundle, and `-name` is the same as `--name`.
    SingleDash,
    /// `--no-x` cancels `--x`, and a flag may be followed by `true` or `false`, as with npm.
    Negates,
    /// Its subcommands have its options too, and read them in the same way.
    GlobalOptions,
    /// Options end at the first operand.
    Stops,
    /// Options may also follow each operand, up to the command.
    Interleaves,
    /// Options may be anywhere before `--`, even among the command's words.
    Permutes,
    /// The entry lists every option, and gives a role to those that name files.
    AllOptions,
    /// The entry lists every option that takes a value.
    AllValues,
    /// It opens no file that its words name, like `echo` and `ls`.
    NoFiles,
    /// The first operand is a subcommand, and one without an entry may run a command.
    Subcommands,
    /// The name of a subcommand may be cut short.
    ShortSubcommands,
    /// The program's own name may end in a version, like `python3.12`.
    Numbered,
    /// The command's name may end in `@version`.
    Versioned,
    /// Given no command, it starts a shell that reads standard input.
    Shell,
    /// The command starts in a directory that is not known.
    Away,
    /// The command runs on another machine or in a container.
    Elsewhere,
    /// The command's output and exit status are not the wrapper's own.
    Detached,
    /// What it writes is built from source files, so running that is not running computed code.
    Compiles,
    /// What it packs or removes lives on, in an archive or in the trash.
    KeepsContents,
    /// Its operands are the ids of processes that it kills.
    Kills,
}

impl Trait {
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// Built-in code for what data cannot say about a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Handler {
    // Files
    ApplyPatch,
    Compress,
    Copy,
    Curl,
    Dd,
    Format,
    Jq,
    Link,
    Mktemp,
    Move,
    Patch,
    Rsync,
    Search,
    Split,
    Tar,
    Transfer,
    Unzip,
    Wget,
    Yq,
    Zip,
    // Commands
    Concurrently,
    Fd,
    Find,
    Go,
    Hatch,
    Parallel,
    Rtk,
    Shell,
    Sudo,
    Terraform,
    Tmux,
    Uv,
    Xargs,
    YarnExec,
    // Languages
    AppleScript,
    Awk,
    Deno,
    Lua,
    Mysql,
    Node,
    Perl,
    Php,
    Psql,
    Python,
    R,
    Ruby,
    Sed,
    Sqlite,
    Vim,
    Windows,
    // Tasks
    Bun,
    Just,
    Make,
    Mise,
    Npm,
    Nx,
    Pnpm,
    RunAll,
    Yarn,
    // Programs with a module of their own
    Gh,
    Git,
    Kubectl,
}

impl Handler {
    /// Whether changing files is what its programs are for.
    pub fn always_changes_files(self) -> bool {
        use Handler::*;
        matches!(self, Copy | Link | Move | Rsync | Transfer | Curl | Wget | Dd | Split)
            || matches!(self, Compress | Tar | Unzip | Zip | Patch | ApplyPatch)
    }

    /// Whether it may find a command where no role says so.
    pub fn may_run(self) -> bool {
        use Handler::*;
        matches!(self, Fd | Find | Parallel | Shell | Terraform | Windows | Xargs | Node)
            || self == Concurrently
            || self.runs_tasks()
    }

    /// Whether its programs run tasks that a project defines.
    pub fn runs_tasks(self) -> bool {
        use Handler::*;
        matches!(self, Bun | Just | Make | Npm | Pnpm | RunAll | Yarn)
    }

    /// Whether it may find a changed file where no role says so.
    pub fn may_change_files(self) -> bool {
        use Handler::*;
        self.always_changes_files() || matches!(self, Find | Mktemp | Sed | Awk)
    }
}

/// Defines [`Role`] along with the name of each in an entry.
macro_rules! roles {
    (with_value { $($valued:ident = $valued_name:literal,)* } plain { $($role:ident = $name:literal,)* }) => {
        /// What an option or an operand means. `docs/programs.md` has the meaning of each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Role { $($valued,)* $($role,)* }

        impl Role {
            /// Every name, each after ` @`.
            pub const NAMES: &str = concat!($(" @", $valued_name,)* $(" @", $name),*);

            pub fn named(name: &str) -> Option<Role> {
                match name {
                    $($valued_name => Some(Role::$valued),)*
                    $($name => Some(Role::$role),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Role::$valued => $valued_name,)*
                    $(Role::$role => $name,)*
                }
            }

            pub fn needs_value(self) -> bool {
                matches!(self, $(Role::$valued)|*)
            }
        }
    };
}

roles! {
    with_value {
        // What is run, and in which surroundings
        Dir = "dir",
        Code = "code",
        CodePrefix = "code-prefix",
        Script = "script",
        Program = "program",
        Interpreter = "interpreter",
        Image = "image",
        Subcommand = "subcommand",
        Split = "split",
        Pipe = "pipe",
        Helper = "helper",
        Preprocessor = "preprocessor",
        Remote = "remote",
        Setting = "setting",
        Env = "env",
        Unset = "unset",
        // Files
        Reads = "reads",
        ReadsEach = "reads-each",
        Writes = "writes",
        Deletes = "deletes",
        Touches = "touches",
        MakesDirectory = "makes-directory",
        Text = "text",
        // Database clients
        StatementFile = "statement-file",
        // Programs that post
        Content = "content",
        // For handlers
        Data = "data",
        Into = "into",
        Lifecycle = "lifecycle",
        Only = "only",
        Prefix = "prefix",
        Project = "project",
        Save = "save",
        Skip = "skip",
        Suffix = "suffix",
        Workspace = "workspace",
    }
    plain {
        // How the words are read
        Help = "help",
        Rest = "rest",
        End = "end",
        Given = "given",
        // What is run, and in which surroundings
        NoRun = "norun",
        Hidden = "hidden",
        HiddenInput = "hidden-input",
        Argv = "argv",
        Joined = "joined",
        Placeholder = "placeholder",
        Shell = "shell",
        Clear = "clear",
        PackageBin = "package-bin",
        NoInput = "noinput",
        Away = "away",
        Here = "here",
        Elsewhere = "elsewhere",
        Detached = "detached",
        // Files
        List = "list",
        Recursive = "recursive",
        Dry = "dry",
        // Database clients
        StatementInput = "statement-input",
        // Classes
        ReadOnly = "read-only",
        WriteLocal = "write-local",
        Write = "write",
        Publish = "publish",
        // For handlers
        Account = "account",
        All = "all",
        AnyCase = "any-case",
        AnyTask = "any-task",
        Anywhere = "anywhere",
        Check = "check",
        Connects = "connects",
        Diffs = "diffs",
        Directories = "directories",
        Dotfiles = "dotfiles",
        Edit = "edit",
        Editor = "editor",
        Inline = "inline",
        Item = "item",
        Keep = "keep",
        Link = "link",
        Loop = "loop",
        Message = "message",
        Mirror = "mirror",
        Names = "names",
        NoHooks = "no-hooks",
        Onto = "onto",
        OtherTasks = "other-tasks",
        Pack = "pack",
        Pager = "pager",
        Parents = "parents",
        Contents = "contents",
        Print = "print",
        Relative = "relative",
        Remove = "remove",
        Renames = "renames",
        Replace = "replace",
        Repository = "repository",
        Rewrites = "rewrites",
        Root = "root",
        Store = "store",
        Symbolic = "symbolic",
        Task = "task",
        Unpack = "unpack",
    }
}

impl Role {
    /// What a command may be as a whole. A pattern asks for one as in `gh @publish`.
    pub const CLASSES: [Role; 4] = [Role::ReadOnly, Role::WriteLocal, Role::Write, Role::Publish];

    /// The roles in a text such as `away+shell`.
    pub fn all(names: &str) -> impl Iterator<Item = Role> + Clone {
        names.split(['+']).filter_map(Role::named)
    }

    /// Whether it makes the program run something besides the command after its own words.
    pub fn runs(self) -> bool {
        use Role::*;
        matches!(self, Code | CodePrefix | Script | Program | Subcommand | Split | Rest | Argv)
            || matches!(self, Pipe | Helper | Preprocessor | Remote | Setting | Joined | Shell)
            || matches!(self, Hidden | HiddenInput)
    }

    /// Whether it changes a file.
    pub fn changes_files(self) -> bool {
        use Role::*;
        matches!(self, Writes | Deletes | Touches | MakesDirectory | Edit)
    }
}

impl AsRef<str> for Role {
    fn as_ref(&self) -> &str {
        self.name()
    }
}
