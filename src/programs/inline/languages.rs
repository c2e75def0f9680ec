//! What is known of each language: its command line, its literals, and its functions that start
//! a process or touch a file.

use crate::options::Spec;

/// One language. Lists are words with blanks between them.
pub(super) struct Language {
    /// `@code`: the value, or else the first operand, is code. `@leaf`: a file or module is run.
    pub options: Spec<'static>,
    /// Code that holds none of these starts no process, and is not read. Commas separate them.
    pub markers: &'static str,
    /// What starts a comment that runs to the end of the line.
    pub comments: &'static str,
    /// The operator that joins strings. A blank means that they just stand side by side.
    pub concatenation: char,
    pub family: Family,
    /// The functions that start a process, as `module.function=form`. Without a module it is a
    /// global, and with `*` a method of anything. A name that ends in `*` is a prefix.
    ///
    /// | Form | The command is |
    /// |---|---|
    /// | `first` | the first argument: a shell command, or a list of words |
    /// | `all` | all the arguments |
    /// | `named` | all the arguments but the second word, which only names the process |
    /// | `code` | the first argument, as more code of this language |
    /// | `hidden` | not read |
    pub starters: &'static str,
    /// The functions that touch a file, as `names=uses`. A name is a global, `owner.name`, `*.name`
    /// for any owner or none, or `.name` for a method of a path, which counts as its first argument.
    ///
    /// | Letter | The argument in that place is |
    /// |---|---|
    /// | `r`, `w`, `d` | read, written or deleted; in upper case, with all below it |
    /// | `m` | made as a directory |
    /// | `o` | opened in the mode that follows it |
    /// | `p` | the mode or the path of Perl's `open` |
    /// | `-` | not a path |
    pub files: &'static str,
}

/// Decides the rules for literals and imports that no list can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
    Awk,
    AppleScript,
    Plain,
}

impl Language {
    /// The language of the interpreter `name`, which may end in a version: `python3.13t`, `perl5.36`.
    pub fn of(name: &str) -> Option<Language> {
        let end = name.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(name.len());
        let (stem, version) = name.split_at(end);
        if !version.bytes().all(|byte| byte.is_ascii_digit() || b".dmtw".contains(&byte)) {
            return None;
        }
        Some(match stem {
            "python" | "pythonw" | "pypy" | "ipython" | "py" => PYTHON,
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" => JAVASCRIPT,
            "perl" => PERL,
            "ruby" | "jruby" => RUBY,
            "php" => PHP,
            "awk" | "gawk" | "mawk" | "nawk" | "goawk" => AWK,
            "osascript" => APPLESCRIPT,
            "lua" | "luajit" => LUA,
            "Rscript" => R,
            _ => return None,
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
    options: Spec::new(
        "-c=@code -m=@leaf -W= -X= --check-hash-based-pycs= -b -B -d -E -i -I -O -P -q -s -S -u -v -x \
         -h,--help,-V,--version@leaf",
    ),
    markers: "subprocess,system,popen,spawn,exec,eval,pexpect,plumbum,getattr,__dict__,import sh,\
        from sh ,import git,from git",
    comments: "#",
    concatenation: '+',
    family: Family::Python,
    starters: "subprocess.run=first subprocess.call=first subprocess.check_*=first \
        subprocess.Popen=first subprocess.get*=first *.Popen=first *.check_output=first \
        *.check_call=first *.getoutput=first *.system=first *.popen=first os.system=first \
        os.popen=first os.exec*=named os.posix_spawn*=named os.spawn*=hidden pty.spawn=first \
        asyncio.create_subprocess_shell=first asyncio.create_subprocess_exec=all \
        *.subprocess_shell=hidden *.subprocess_exec=hidden pexpect.run=first pexpect.spawn=all \
        sh.*=hidden plumbum.*=hidden git.*=hidden eval=code exec=code",
    files: "open,io.open,os.open,codecs.open,gzip.open,tarfile.open,.open=o \
        .read_text,.read_bytes,*.load_dotenv,*.dotenv_values,*.read_csv,*.read_json=r \
        .write_text,.write_bytes,.touch,*.to_csv=w os.remove,os.unlink,os.rmdir,.unlink,.rmdir=d \
        *.rmtree=D os.rename,os.replace,shutil.move,.rename=Dw shutil.copy,*.copy2,*.copyfile=rw \
        *.copytree=Rw os.mkdir,*.makedirs,.mkdir=m",
};

const JAVASCRIPT: Language = Language {
    options: Spec::new(
        "-e,-pe,--eval=@code -p,--print@code -r,--require= --import= --loader,--experimental-loader= \
         -C,--conditions= --input-type= --env-file= --no-warnings --cwd= \
         -c,--check,--test,--run,-h,--help,-v,--version@leaf",
    ),
    markers: "child_process,exec,spawn,eval,Function,Bun,bun,Deno,zx,shelljs,vm",
    comments: "//",
    concatenation: '+',
    family: Family::JavaScript,
    starters: "child_process.exec=first child_process.execSync=first child_process.execFile*=all \
        child_process.spawn*=all *.execSync=first *.execFileSync=all *.spawnSync=all \
        Bun.spawn*=first Bun.$=first bun.spawn*=first bun.$=first zx.$=first shelljs.exec=first \
        execa.*=hidden Deno.Command=hidden Deno.run=hidden vm.run*=code vm.Script=code eval=code \
        Function=hidden",
    files: "*.openSync,fs.open=o \
        *.readFileSync,*.readFile,*.createReadStream,*.readTextFile,*.readTextFileSync,Bun.file=r \
        *.writeFileSync,*.writeFile,*.appendFileSync,*.appendFile,*.createWriteStream=w \
        *.writeTextFile,*.writeTextFileSync,Bun.write=w *.unlinkSync,*.unlink=d \
        *.rmSync,*.rm,*.rmdirSync,Deno.remove,Deno.removeSync=D *.renameSync,*.rename=Dw \
        *.copyFileSync,*.copyFile=rw *.cpSync,*.cp=Rw *.mkdirSync,*.mkdir=m",
};

const PERL: Language = Language {
    options: Spec::new(
        "-e,-E=@code -I= -i=? -M=? -m=? -F=? -x=? -C=? -d=? -D=? -a -l -n -p -s -w -NUM \
         -h,--help,-v,-V,--version@leaf",
    ),
    markers: "system,exec,`,qx,readpipe,open,eval,IPC,ee",
    comments: "#",
    concatenation: '.',
    family: Family::Perl,
    starters: "system=all exec=all readpipe=first CORE.system=all CORE.exec=all open2=hidden \
        open3=hidden run3=hidden *.open2=hidden *.open3=hidden IPC.*=hidden eval=code",
    files: "open=-p unlink=dddd rmdir=d rename=Dw rmtree,remove_tree=D",
};

const RUBY: Language = Language {
    options: Spec::new(
        "-e=@code -I= -r= -C= -E= -i=? -F=? -x=? -W=? -a -l -n -p -s -w -NUM \
         -c,-h,--help,--version@leaf",
    ),
    markers: "system,exec,spawn,`,%x,open,Open3,eval",
    comments: "#",
    concatenation: '+',
    family: Family::Ruby,
    starters: "system=all exec=all spawn=all *.system=all *.spawn=all Kernel.exec=all \
        Process.exec=all *.popen=first Open3.pipeline*=hidden Open3.*=all eval=code *.eval=code \
        instance_eval=code *.instance_eval=code *.class_eval=code",
    files: "open,File.open,File.new=o *.load_file,File.read,File.readlines,File.foreach,IO.read=r \
        File.write,IO.write=w File.delete,File.unlink,FileUtils.rm,FileUtils.rm_f=d *.rm_rf,*.rm_r=D \
        File.rename,FileUtils.mv=Dw FileUtils.cp=rw",
};

const PHP: Language = Language {
    options: Spec::new(
        "-r,--run=@code -B=@code -R=@code -E=@code -d,--define= -c= -n -f=@leaf -F=@leaf -S=@leaf \
         -l,-m,-i,--ini,-h,--help,-v,--version@leaf",
    ),
    markers: "system,exec,passthru,open,`,eval",
    comments: "# //",
    concatenation: '.',
    family: Family::Php,
    starters: "system=first exec=first shell_exec=first passthru=first popen=first proc_open=first \
        pcntl_exec=all eval=code",
    files: "fopen=o file_get_contents,file,readfile,parse_ini_file=r file_put_contents=w \
        unlink,rmdir=d rename=Dw copy=rw",
};

const AWK: Language = Language {
    options: Spec::new(
        "-e,--source=@code -F,--field-separator= -v,--assign= -i,--include= -l,--load= -W= \
         -f,--file,-E,--exec=@leaf -h,--help,-V,--version@leaf",
    ),
    markers: "system,|",
    comments: "#",
    concatenation: ' ',
    family: Family::Awk,
    starters: "system=first",
    files: "",
};

const APPLESCRIPT: Language = Language {
    options: Spec::new("-e=@code -l= -s= -i"),
    markers: "script,Script",
    comments: "-- #",
    concatenation: '&',
    family: Family::AppleScript,
    starters: "script=first *.doShellScript=first *.doScript=first",
    files: "",
};

const LUA: Language = Language {
    options: Spec::new("-e=@code -l= -i -E -W -v@leaf"),
    markers: "execute,popen,load",
    comments: "--",
    concatenation: '.',
    family: Family::Plain,
    starters: "os.execute=first io.popen=first load=code loadstring=code",
    files: "io.open=o io.lines=r os.remove=d os.rename=Dw",
};

const R: Language = Language {
    options: Spec::new("-e=@code --vanilla --help,--version@leaf"),
    markers: "system,pipe,eval",
    comments: "#",
    concatenation: ' ',
    family: Family::Plain,
    starters: "system=first pipe=first system2=all eval=hidden",
    files: "readLines,read.csv,read.table=r writeLines,write.csv=-w file.remove=d unlink=D",
};
