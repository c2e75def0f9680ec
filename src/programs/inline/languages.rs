//! What is known of each language: its functions that start a process or touch a file.

use super::escapes::{self, Client};
use super::keywords::Keywords;
use crate::options::Spec;
use crate::registry::{self, Handler};

/// A program that runs code.
pub(super) struct Interpreter<'a> {
    pub name: &'a str,
    pub options: Spec<'static>,
    pub reader: Reader,
}

/// How the code of a language is read.
pub(super) enum Reader {
    Tokens(&'static Language),
    Keywords(&'static Keywords),
    Client(&'static Client),
    Sed,
}

/// A language whose code is split into tokens. Lists are words with blanks between them.
pub(super) struct Language {
    /// Code that holds none of these starts no process, and is not read. Commas separate them.
    pub markers: &'static str,
    pub family: Family,
    /// The functions that start a process, as `module.function`, for each [`Form`]. Without a module
    /// it is a global, and with `*` a method of anything. A name that ends in `*` is a prefix.
    pub starters: &'static [(Form, &'static str)],
    /// The functions that touch a file, as `names=uses`. A name is a global, `owner.name`, `*.name`
    /// for any owner or none, or `.name` for a method of a path, which counts as its first argument.
    ///
    /// | Letter | The argument in that place is |
    /// |---|---|
    /// | `r`, `w`, `d` | read, written or deleted; in upper case, with all below it |
    /// | `i` | written, or if it is a directory, gets a file with the first argument's name |
    /// | `-` | left as it is |
    /// | `m` | made as a directory |
    /// | `o` | opened in the mode that follows it |
    pub files: &'static str,
}

/// How a function that starts a process takes its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// As the first argument: a shell command, or a list of words.
    First,
    /// As all the arguments.
    All,
    /// As the first argument, which is more code of this language.
    Code,
    /// In a way that is not followed.
    Hidden,
}

/// Decides the rules for literals and imports that no list can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Python,
    JavaScript,
    Awk,
}

impl Interpreter<'_> {
    pub fn of(name: &str) -> Option<Interpreter<'_>> {
        let entry = registry::find(name)?;
        let reader = match entry.handler()? {
            Handler::Python => Reader::Tokens(&PYTHON),
            Handler::Node | Handler::Bun | Handler::Deno => Reader::Tokens(&JAVASCRIPT),
            Handler::Awk => Reader::Tokens(&AWK),
            Handler::Perl => Reader::Keywords(&PERL),
            Handler::Ruby => Reader::Keywords(&RUBY),
            Handler::Php => Reader::Keywords(&PHP),
            Handler::AppleScript => Reader::Keywords(&APPLESCRIPT),
            Handler::Lua => Reader::Keywords(&LUA),
            Handler::R => Reader::Keywords(&R),
            Handler::Vim => Reader::Client(&escapes::VIM),
            Handler::Sqlite => Reader::Client(&escapes::SQLITE),
            Handler::Psql => Reader::Client(&escapes::PSQL),
            Handler::Mysql => Reader::Client(&escapes::MYSQL),
            Handler::Sed => Reader::Sed,
            _ => return None,
        };
        Some(Interpreter { name, options: entry.spec(), reader })
    }

    pub fn is(&self, family: Family) -> bool {
        matches!(self.reader, Reader::Tokens(language) if language.family == family)
    }
}

impl Language {
    /// The module, the name and the form of each function that starts a process.
    pub fn starters(&self) -> impl Iterator<Item = (&'static str, &'static str, Form)> {
        self.starters.iter().flat_map(|&(form, names)| {
            names.split_ascii_whitespace().map(move |name| {
                let (module, name) = name.split_once('.').unwrap_or(("", name));
                (module, name, form)
            })
        })
    }

    pub fn file_functions(&self) -> impl Iterator<Item = FileFunction> {
        let entries =
            self.files.split_ascii_whitespace().filter_map(|entry| entry.split_once(['=']));
        entries.flat_map(|(names, uses)| {
            names.split([',']).map(move |name| match name.split_once(['.']) {
                Some((owner, name)) => FileFunction { owner: Some(owner), name, uses },
                None => FileFunction { owner: None, name, uses },
            })
        })
    }
}

/// One name in [`Language::files`].
#[derive(Clone, Copy)]
pub(super) struct FileFunction {
    pub owner: Option<&'static str>,
    pub name: &'static str,
    pub uses: &'static str,
}

impl FileFunction {
    /// Whether it is a method of a path.
    pub fn is_on_path(self) -> bool {
        self.owner == Some("")
    }
}

const PYTHON: Language = Language {
    markers: "subprocess,system,popen,spawn,exec,eval,pexpect,plumbum,getattr,__dict__,import sh,\
        from sh ,import git,from git",
    family: Family::Python,
    starters: &[
        (
            Form::First,
            "subprocess.run subprocess.call subprocess.Popen subprocess.check_call \
            subprocess.check_output subprocess.getoutput subprocess.getstatusoutput os.system \
            os.popen *.Popen *.check_output *.check_call *.getoutput *.system *.popen",
        ),
        (
            Form::Hidden,
            "os.execl* os.execv* os.spawn* os.posix_spawn* pty.spawn *.subprocess_shell \
            *.subprocess_exec asyncio.create_subprocess_* pexpect.* sh.* plumbum.* git.*",
        ),
        (Form::Code, "eval exec"),
    ],
    files: "open,io.open,os.open,codecs.open,gzip.open,tarfile.open,.open=o \
        .read_text,.read_bytes,*.load_dotenv,*.dotenv_values,*.read_csv,*.read_json=r \
        .write_text,.write_bytes,.touch,*.to_csv,os.truncate=w os.symlink,os.link,*.urlretrieve=-w \
        os.remove,os.unlink,os.rmdir,os.removedirs,.unlink,.rmdir=d *.rmtree=D \
        os.rename,os.replace,.rename,.replace=Dw shutil.move=Di shutil.copy,*.copy2=ri *.copyfile=rw \
        *.copytree=Rw os.mkdir,*.makedirs,.mkdir=m",
};

const JAVASCRIPT: Language = Language {
    markers: "child_process,exec,spawn,eval,Function,Bun,bun,Deno,zx,shelljs,vm",
    family: Family::JavaScript,
    starters: &[
        (Form::First, "child_process.exec child_process.execSync *.execSync"),
        (Form::All, "child_process.execFile* child_process.spawn* *.execFileSync *.spawnSync"),
        (
            Form::Hidden,
            "Bun.spawn* Bun.$ bun.spawn* bun.$ zx.* shelljs.* execa.* Deno.Command \
            Deno.run vm.* Function",
        ),
        (Form::Code, "eval"),
    ],
    files: "*.openSync,fs.open,promises.open=o \
        *.readFileSync,*.readFile,*.createReadStream,*.readTextFile,*.readTextFileSync,Bun.file=r \
        *.writeFileSync,*.writeFile,*.appendFileSync,*.appendFile,*.createWriteStream=w \
        *.writeTextFile,*.writeTextFileSync,Bun.write,*.truncateSync,fs.truncate=w *.unlinkSync,*.unlink=d \
        *.rmSync,*.rm,*.rmdirSync,*.rmdir,Deno.remove,Deno.removeSync=D *.renameSync,*.rename=Dw \
        *.copyFileSync,*.copyFile=rw *.cpSync,*.cp=Rw *.mkdirSync,*.mkdir=m",
};

const AWK: Language = Language {
    markers: "system,|",
    family: Family::Awk,
    starters: &[(Form::First, "system")],
    files: "",
};

const PERL: Keywords = Keywords {
    processes: "system exec qx readpipe eval open2 open3 run3 IPC syscall",
    operators: &["`"],
    files: [
        "open sysopen read_file read_text slurp copy",
        "open sysopen write_file write_text spew truncate rename move copy link symlink",
        "unlink rmdir rmtree remove_tree rename move",
    ],
};

const RUBY: Keywords = Keywords {
    processes: "system exec spawn popen Open3 PTY eval instance_eval class_eval",
    operators: &["`", "%x"],
    files: [
        "open File.new File.read File.binread File.foreach IO. load_file Pathname FileUtils.c",
        "open File.new File.write File.binwrite IO.write File.rename Pathname FileUtils.c \
         FileUtils.m FileUtils.touch FileUtils.ln",
        "File.delete File.unlink File.rename Dir.rmdir rm_r FileUtils.r FileUtils.mv",
    ],
};

const PHP: Keywords = Keywords {
    processes: "system exec shell_exec passthru popen proc_open pcntl_exec eval",
    operators: &["`"],
    files: [
        "fopen file_get_contents file( readfile parse_ini_file copy",
        "fopen file_put_contents rename copy",
        "unlink rmdir rename",
    ],
};

const APPLESCRIPT: Keywords =
    Keywords { processes: "script doShellScript doScript NSTask", operators: &[], files: [""; 3] };

const LUA: Keywords = Keywords {
    processes: "execute popen load loadstring",
    operators: &[],
    files: ["io.open io.lines io.input", "io.open io.output os.rename", "os.remove os.rename"],
};

const R: Keywords = Keywords {
    processes: "system system2 pipe eval",
    operators: &[],
    files: ["read file.copy", "write save file.copy file.rename", "file.remove file.rename unlink"],
};
