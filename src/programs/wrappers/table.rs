//! The built-in wrappers. [`Wrapper`](crate::Wrapper) explains the fields of a row.
//!
//! A row joins the options of the GNU, BSD and macOS programs of that name. An option that it lacks
//! is read both with and without a value, so a missing one costs an `unknown` at worst.

use crate::names::NameFilter;
use crate::programs::tools::global_options;
use crate::world::Row;
use crate::world::Runs::{Each, Either, Joined, Keys, Nothing};
use crate::world::Trait::{
    Abbreviates, Away, Detached, Elsewhere, Interleaves, Permutes, Shell, SingleDash, Subcommands,
    Versioned,
};

/// Defines the look-up as a `match`, which needs no setting up.
macro_rules! table {
    ($($name:literal $(| $alias:literal)* => $row:expr,)*) => {
        /// The row for a program, or for a program and subcommands, with the first of its names.
        /// Rows for subcommands are listed under that name.
        pub(super) fn find(name: &str) -> Option<(&'static str, Row<'static>)> {
            static FILTER: NameFilter = NameFilter::of(&[$($name, $($alias,)*)*]);
            match Some(name).filter(|name| FILTER.passes(name))? {
                $($name $(| $alias)* => Some(($name, $row)),)*
                _ => None,
            }
        }

        #[cfg(test)]
        pub(super) const NAMES: &[&str] = &[$($name),*];
    };
}

const fn row(options: &str) -> Row<'_> {
    Row::new(options)
}

const fn gnu(options: &str) -> Row<'_> {
    row(options).with(Abbreviates)
}

/// A program that runs something only through some of its subcommands.
const fn parent(options: &str) -> Row<'_> {
    row(options).runs(Nothing).with(Subcommands)
}

const fn remote(options: &str) -> Row<'_> {
    row(options).with(Elsewhere)
}

/// Options that several rows share.
macro_rules! shared {
    (container) => {
        "-d,--detach@detached --detach-keys= -e,--env=@env --env-file= -i,--interactive --privileged \
         -t,--tty -u,--user= -w,--workdir= --preserve-fds= "
    };
    (uv) => {
        "-n,--no-cache --cache-dir= --managed-python --no-managed-python --no-python-downloads \
         -q,--quiet -v,--verbose --color= --native-tls --system-certs --offline --no-progress \
         --allow-insecure-host= --directory=@dir --project= --config-file= --no-config --preview \
         -h@norun "
    };
    (uv_packages) => {
        "-w,--with= --with-editable= --with-requirements= --isolated --env-file= --no-env-file \
         -p,--python= --python-platform= --index= --default-index= -i,--index-url= --no-index \
         --extra-index-url= -f,--find-links= --index-strategy= --keyring-provider= -U,--upgrade \
         -P,--upgrade-package= --resolution= --prerelease= --fork-strategy= --exclude-newer= \
         --no-sources --reinstall --reinstall-package= --link-mode= --compile-bytecode --refresh \
         -C,--config-setting= --no-build-isolation --no-build --no-binary --refresh-package= \
         --no-build-package= --no-binary-package= --no-build-isolation-package= --upgrade-group= \
         --config-settings-package= --exclude-newer-package= --no-sources-package= "
    };
    (npm) => {
        "--package= -c,--call=@code -y,--yes --no,--no-install -w,--workspace=@away -C,--prefix= \
         -ws,--ws,--workspaces@away --iwr,--include-workspace-root -q,--quiet -s,--silent --loglevel= \
         -d --verbose -f,--force --offline --prefer-offline --prefer-online --ignore-scripts --cache= \
         --reg,--registry= --userconfig= --script-shell=@program --node-options= -g,--global -v@norun \
         -h@norun "
    };
    (pnpm) => {
        "-C,--dir=@dir -F,--filter=@away -r,--recursive@away -w,--workspace-root@away --parallel@away \
         -c,--shell-mode@joined -s,--silent --stream --reporter= --loglevel= --resume-from= \
         --report-summary --workspace-concurrency= --package= --allow-build= --filter-prod=@away \
         --test-pattern= --changed-files-ignore-pattern= --fail-if-no-match --no-bail --no-sort \
         --reverse --aggregate-output --no-reporter-hide-prefix -h@norun "
    };
    (mise) => {
        "-C,--cd=@dir -E,--env= -j,--jobs= -q,--quiet -v,--verbose -y,--yes --raw --locked --silent \
         --no-config --no-env --no-hooks --output= -h@norun "
    };
    (nix) => {
        "--extra-experimental-features= --experimental-features= --option== -L,--print-build-logs \
         -v,--verbose --quiet --offline --refresh --impure --accept-flake-config -f,--file= --expr= \
         -I,--include= --arg== --argstr== --override-input== --no-write-lock-file --profile= \
         -i,--ignore-env,--ignore-environment@clear -k,--keep= -u,--unset=@unset \
         --override-flake== --inputs-from= --update-input= --no-update-lock-file --log-format= \
         --show-trace --no-warn-dirty --no-pure-eval --max-jobs= --cores= --store= --system= "
    };
    (doppler) => {
        "-c,--config= -p,--project= -t,--token= --api-host= --scope= --config-dir= --timeout= \
         --attempts= --no-check-version --no-verify-tls --no-read-env --json --debug --silent -h@norun "
    };
    (perf) => {
        "-a,--all-cpus -C,--cpu= -D,--delay= -e,--event= -G,--cgroup= -i,--no-inherit -p,--pid= \
         -o,--output=@writes -t,--tid= -v,--verbose --filter= --control= --all-kernel --all-user "
    };
    (ssh) => {
        "-4 -6 -A -a -C -g -K -k -q -T -t -v -X -x -Y -y -f,-n@noinput -B= -b= -c= -D= -E=@writes -e= \
         -F=@reads -I= -i= -J= -L= -l= -m= -o= -P= -p= -R= -S= -w= -N@norun -G@norun -s@norun -V@norun \
         -O=@norun -Q=@norun -W=@norun "
    };
    (su) => {
        "-c,--command=@code --session-command=@code -l,--login@away -m,-p,--preserve-environment \
         -w,--whitelist-environment= -g,--group= -G,--supp-group= -f,--fast -s,--shell=@program -P,--pty \
         -T,--no-pty -h@norun -V@norun "
    };
}

table! {
    // coreutils, with Homebrew's names
    "env" | "genv" => gnu("-i,--ignore-environment@clear -0,--null -u,--unset=@unset -C,--chdir=@dir \
        -S,--split-string=@split -a,--argv0= --block-signal=? --default-signal=? --ignore-signal=? \
        --list-signal-handling -v,--debug -P= -L= -U=").after("[-]@clear NAME=VALUE"),
    "nice" | "gnice" => gnu("-n,--adjustment= -NUM"),
    "nohup" | "gnohup" => gnu(""),
    "timeout" | "gtimeout" => gnu("-k,--kill-after= -s,--signal= -p,--preserve-status -f,--foreground \
        -v,--verbose").after("duration"),
    "stdbuf" | "gstdbuf" => gnu("-i,--input= -o,--output= -e,--error="),
    "chroot" | "gchroot" => gnu("--userspec= --groups= --skip-chdir@here -u= -g= -G= -n")
        .after("root").with(Away).with(Shell),
    "runcon" => gnu("-c,--compute@argv -t,--type=@argv -u,--user=@argv -r,--role=@argv \
        -l,--range=@argv").after("context"),
    "time" | "gtime" => gnu("-a,--append -f,--format= -o,--output=@writes -p,--portability -q,--quiet \
        -v,--verbose -l -h -V@norun"),
    "busybox" | "toybox" => row("--list@norun --list-full@norun --install@norun"),

    // util-linux and procps
    "flock" => gnu("-s,--shared -x,-e,--exclusive -u,--unlock -n,--nb,--nonblock -w,--wait,--timeout= \
        -E,--conflict-exit-code= -o,--close -c,--command=@code -F,--no-fork --fcntl --verbose \
        -h@norun -V@norun").after("file@writes").with(Interleaves),
    "script" => gnu("-c,--command=@code -I,--log-in=@writes -O,--log-out=@writes -B,--log-io=@writes \
        -T,--log-timing=@writes -t,--timing=?@writes -m,--logging-format= -a,--append -e,--return -f,--flush \
        --force -E,--echo= -o,--output-limit= -q,--quiet -F -k -r -d -p@norun -h@norun -V@norun")
        .after("file@writes").with(Interleaves).with(Shell).with(Detached),
    "setsid" => gnu("-c,--ctty -f,--fork@detached -w,--wait -h@norun -V@norun"),
    "ionice" => gnu("-c,--class= -n,--classdata= -t,--ignore -p,--pid=@norun -P,--pgid=@norun \
        -u,--uid=@norun -h@norun -V@norun"),
    "chrt" => gnu("-b,--batch -d,--deadline -f,--fifo -i,--idle -o,--other -r,--rr -e,--ext \
        -R,--reset-on-fork -T,--sched-runtime= -P,--sched-period= -D,--sched-deadline= -a,--all-tasks \
        -v,--verbose -m,--max@norun -p,--pid@norun -h@norun -V@norun").after("[NUM]"),
    "taskset" => gnu("-a,--all-tasks -c,--cpu-list -p,--pid@norun -h@norun -V@norun").after("cpus"),
    "prlimit" => gnu("-p,--pid=@norun -o,--output= --noheadings --raw --verbose -c,--core=? -d,--data=? \
        -e,--nice=? -f,--fsize=? -i,--sigpending=? -l,--memlock=? -m,--rss=? -n,--nofile=? \
        -q,--msgqueue=? -r,--rtprio=? -s,--stack=? -t,--cpu=? -u,--nproc=? -v,--as=? -x,--locks=? \
        -y,--rttime=? -h@norun -V@norun"),
    "setpriv" => gnu("--nnp,--no-new-privs --ambient-caps= --inh-caps= --bounding-set= --ruid= --euid= \
        --rgid= --egid= --reuid= --regid= --clear-groups --keep-groups --init-groups --groups= \
        --securebits= --pdeathsig= --selinux-label= --apparmor-profile= --landlock-access= \
        --landlock-rule= --reset-env -d,--dump@norun --list-caps@norun -h@norun -V@norun"),
    "unshare" => gnu("-m -u -i -n -p -U -C -T --mount=? --uts=? --ipc=? --net=? --pid=? --user=? \
        --cgroup=? --time=? -f,--fork --map-user= --map-group= -r,--map-root-user --map-auto \
        -c,--map-current-user --map-users= --map-groups= --kill-child=? --mount-proc=? --propagation= \
        --setgroups= --keep-caps -R,--root=@away -w,--wd=@dir -S,--setuid= -G,--setgid= --monotonic= \
        --boottime= -h@norun -V@norun").with(Shell),
    "nsenter" => gnu("-a,--all@elsewhere -t,--target= -m,--mount=?@elsewhere -u,--uts=? -i,--ipc=? \
        -n,--net=? -p,--pid=? -C,--cgroup=? -U,--user=? -T,--time=? -S,--setuid= -G,--setgid= \
        --preserve-credentials -r,--root=?@elsewhere -w,--wd=?@dir -W,--wdns=@away -F,--no-fork \
        -Z,--follow-context -e,--env -h@norun -V@norun").with(Shell),
    "setarch" | "linux32" | "linux64" => gnu("-B,--32bit -F,--fdpic-funcptrs -I,--short-inode \
        -L,--addr-compat-layout -R,--addr-no-randomize -S,--whole-seconds -T,--sticky-timeouts \
        -X,--read-implies-exec -Z,--mmap-page-zero -3,--3gb --4gb --uname-2.6 -v,--verbose --list@norun \
        -h@norun -V@norun")
        .after("[linux32|linux64|uname26|i?86|x86_64|aarch64|arm*|ppc*|s390*|riscv*|mips*|sparc*]")
        .with(Interleaves).with(Shell),
    "choom" => gnu("-n,--adjust= -p,--pid=@norun -h@norun -V@norun").with(Permutes),
    "uclampset" => gnu("-m= -M= -a,--all-tasks -R,--reset-on-fork -v,--verbose -p,--pid=@norun \
        -s,--system@norun -h@norun -V@norun"),
    "watch" => gnu("-b,--beep -c,--color -C,--no-color -d,--differences=? -e,--errexit -g,--chgexit \
        -q,--equexit= -n,--interval= -p,--precise -r,--no-rerun -t,--no-title -w,--no-wrap \
        -f,--follow -s,--shotsdir= -x,--exec@argv -h@norun -v@norun").runs(Joined).with(Detached),

    // Another user or group
    "sudo" | "sudo-rs" => gnu("-A,--askpass -B,--bell -b,--background@detached -C,--close-from= \
        -D,--chdir=@dir -E --preserve-env=? -g,--group= -H,--set-home -h,--host= -k,--reset-timestamp \
        -i,--login@away+shell -s,--shell@shell -N,--no-update -n,--non-interactive -P,--preserve-groups \
        -p,--prompt= -R,--chroot=@away -r,--role= -S,--stdin -t,--type= -T,--command-timeout= -u,--user= \
        -U,--other-user= -a,--auth-type= -c,--login-class= -e,--edit@norun -l,--list@norun \
        -v,--validate@norun -K,--remove-timestamp@norun -V@norun").after("NAME=VALUE").with(Interleaves),
    "doas" => row("-n -u= -a= -s@shell -C=@norun -L@norun"),
    "pkexec" => row("-u,--user= --disable-internal-agent --keep-cwd@here").with(Away).with(Shell),
    "run0" => gnu("-u,--user= -g,--group= -D,--chdir=@dir --setenv=@env --nice= --unit= --property= \
        --description= --slice= --slice-inherit --background= --no-ask-password --pty --pipe \
        --machine=@elsewhere -h@norun").with(Shell),
    "su" => gnu(shared!(su)).after("[-]@away user").runs(crate::Runs::Shell).with(Permutes),
    "runuser" => gnu(concat!(shared!(su), "-u,--user=@argv")).after("[-]@away user")
        .runs(crate::Runs::Shell).with(Permutes),
    "sg" => row("-c=@code").after("[-] group").runs(Each).with(Interleaves).with(Shell),
    "newgrp" => row("").runs(Nothing).with(Shell),
    "gosu" | "su-exec" | "setuidgid" => row("").after("user"),
    "chpst" => row("-u= -U= -b= -e= -/=@away -C=@dir -n= -l= -L= -m= -d= -o= -p= -f= -c= -t= -v -P \
        -0 -1 -2"),
    "fakeroot" => gnu("-l,--lib= -f,--faked= -s=@writes -i=@reads -u,--unknown-is-real -b,--fd-base= \
        -h@norun -v@norun").with(Shell),

    // Tracing, measuring and repeating
    "strace" => gnu("-e= -E,--env=@env -p,--attach= -u,--user= -b,--detach-on= -D --daemonize=? \
        -f,--follow-forks -I,--interruptible= --trace= --signal= --status= -P,--trace-path= \
        -z,--successful-only -Z,--failed-only -a,--columns= -i,--instruction-pointer -k,--stack-traces \
        -n,--syscall-number -o,--output=@writes -A,--output-append-mode --output-separately -q --quiet=? \
        -r -s,--string-limit= -t -T -v,--no-abbrev -x -X,--const-print-style= -y --decode-fds=? -Y \
        -c,--summary-only -C,--summary -O= -S,--summary-sort-by= -U,--summary-columns= \
        -w,--summary-wall-clock --inject= --fault= -d,--debug --seccomp-bpf --abbrev= --verbose= \
        --raw= --read= --write= --decode-pids= -h@norun -V@norun"),
    "ltrace" => gnu("-e= -L -l,--library= -x= -S -b,--no-signals -i -w,--where= -r -t -T -F= -A= -s= \
        -C,--demangle -a,--align= -n,--indent= -o,--output=@writes -D,--debug= -u= -f -p= -c -h@norun \
        -V@norun"),
    "dtruss" => row("-a -c -d -e -f -h@norun -l -o -s -L -b= -n= -p= -t= -W="),
    "valgrind" => row("-q,--quiet -v,--verbose -s -d --log-file=?@writes -h@norun"),
    "heaptrack" => row("-o,--output=@writes -r,--raw -d,--debug --record-only -p,--pid=@norun \
        -a,--analyze@norun -h@norun -v@norun"),
    "gdb" | "rust-gdb" => row("-args@rest -batch -q,-quiet -nx,-n -nh -tui -ex,-eval,-eval-command= \
        -iex,-init-eval-command= -x,-command=@hidden -ix,-init-command=@hidden -p,-pid= -cd=@dir \
        -d,-directory=").runs(Nothing).with(SingleDash).with(Permutes).with(Detached),
    "lldb" | "rust-lldb" => row("-o,--one-line= -O,--one-line-before-file= -k,--one-line-on-crash= \
        -s,--source=@hidden -S,--source-before-file=@hidden -K,--source-on-crash=@hidden \
        -f,--file=@program -c,--core= -p,--attach-pid= -n,--attach-name= -w,--wait-for -a,--arch= \
        -l,--script-language= -b,--batch -Q,--source-quietly -x,--no-lldbinit --local-lldbinit \
        -X,--no-use-colors -h@norun -v@norun").with(Permutes).with(Detached),
    "perf" => parent("--no-pager -p,--paginate --debug="),
    "perf stat" => gnu(concat!(shared!(perf), "-A,--no-aggr -B,--big-num -d,--detailed -g,--group \
        -I,--interval-print= -j,--json-output -M,--metrics= -n,--null -r,--repeat= -S,--sync \
        -T,--transaction -x,--field-separator= --append --pre=@code --post=@code --timeout= --table \
        --topdown --per-core --per-socket --per-thread --quiet --log-fd=")).after("[record]")
        .with(Interleaves),
    "perf record" => gnu(concat!(shared!(perf), "-b,--branch-any -B,--no-buildid -c,--count= -d,--data \
        -F,--freq= -g --call-graph= -j,--branch-filter= -k,--clockid= -m,--mmap-pages= -P,--period \
        -N,--no-buildid-cache -q,--quiet -R,--raw-samples -r,--realtime= -s,--stat -T,--timestamp \
        -u,--uid= -W,--weight -z,--compression-level=? --dry-run@norun")),
    "perf trace" => gnu(concat!(shared!(perf), "-f,--force -F,--pf= -m,--mmap-pages= -s,--summary \
        -S,--with-summary -T,--time -u,--uid= --call-graph= --duration= --max-events=")),
    "hyperfine" => row("-w,--warmup= -m,--min-runs= -M,--max-runs= -r,--runs= -s,--setup=@code \
        -p,--prepare=@code -C,--conclude=@code -c,--cleanup=@code --reference=@code \
        -P,--parameter-scan== -D,--parameter-step-size= -L,--parameter-list== --style= --sort= \
        -S,--shell=@program -N -i,--ignore-failure -u,--time-unit= --export-asciidoc=@writes \
        --export-csv=@writes --export-json=@writes --export-markdown=@writes --export-orgmode=@writes \
        --show-output --output= --input= -n,--command-name= --reference-name= -h@norun -V@norun")
        .runs(Each).with(Permutes).with(Detached),
    "entr" => row("-a -c -d -n -p -r -x -z -s@joined").with(Detached),
    "watchexec" => row("-w,--watch= -W,--watch-non-recursive= -F,--watch-file= -e,--exts= -f,--filter= \
        --filter-file= -j,--filter-prog= --fs-events= -i,--ignore= --ignore-file= --ignore-nothing \
        --no-default-ignore --no-vcs-ignore --no-project-ignore --no-meta --project-origin= \
        -d,--debounce= --delay-run= -E,--env=@env -n@argv --shell=@program --stop-signal= --stop-timeout= \
        --timeout= --workdir=@dir --wrap-process= --emit-events-to= -o,--on-busy-update= -p,--postpone \
        -r,--restart -s,--signal= --stdin-quit -v,--verbose --bell --color= -q,--quiet --timings \
        -c,--clear=? -N,--notify=? --only-emit-events@norun -h@norun -V@norun")
        .after("[clear|reset]").runs(Joined).with(Interleaves).with(Detached),
    "nodemon" => row("-x,--exec=@code -w,--watch= -e,--ext= -i,--ignore= -d,--delay= -s,--signal= \
        --config= --cwd=@dir -q,--quiet -V,--verbose -L,--legacy-watch -I,--no-stdin -P,--polling-interval= \
        -C,--on-change-only --exitcrash --spawn -h@norun -v@norun")
        .runs(Nothing).with(Permutes).with(Detached),
    "cargo-watch" => row("-s,--shell=@code -x,--exec=@code -w,--watch= -i,--ignore= -d,--delay= -B= -L= \
        -C,--workdir=@dir -E,--env=@env --env-file=@reads --features= --use-shell= -c,--clear -q,--quiet \
        -N,--notify --debug --why --poll --postpone --no-restart --ignore-nothing --no-vcs-ignores \
        --no-gitignore --no-dot-ignores --no-ignore --no-process-group --skip-local-deps \
        --watch-when-idle -h@norun -V@norun").after("[watch]").with(Interleaves).with(Detached),
    "chokidar" | "chokidar-cli" => row("-c,--command=@code -d,--debounce= -t,--throttle= -i,--ignore= \
        -s,--follow-symlinks --initial -p,--polling --poll-interval= --poll-interval-binary= --verbose \
        --silent -h@norun -v@norun").runs(Nothing).with(Permutes).with(Detached),
    "chronic" => row("-e -v").with(Detached),
    "ifne" => row("-n").with(Detached),
    "pee" | "mispipe" => row("--ignore-sigpipe --no-ignore-sigpipe --ignore-write-errors \
        --no-ignore-write-errors").runs(Each).with(Detached),
    "unbuffer" => row("-p"),
    "rlwrap" => gnu("-a,--always-readline=? -A -b= -c -C= -D= -e= -f,--file= -g= \
        -H,--history-filename= -i -I -l,--logfile=@writes -m=? -M= -n -N -o -O= -p=? -P= -q= -r -R -s= \
        -S= -t= -U -w= -W -z= -h@norun -v@norun"),

    // Limits, sandboxes and altered surroundings
    "caffeinate" => row("-d -i -m -s -u -t= -w="),
    "arch" => row("-arch= -arm64 -arm64e -x86_64 -x86_64h -i386 -32 -64 -c@clear -d=@unset -e=@env \
        -h@norun").with(SingleDash),
    "xcrun" => row("-sdk= -toolchain= -r,-run -l,-log -v,-verbose -n,-no-cache -k,-kill-cache \
        -f,-find@norun -show-sdk-path@norun -show-sdk-version@norun -show-sdk-build-version@norun \
        -show-sdk-platform-path@norun -show-sdk-platform-version@norun -h@norun").with(SingleDash),
    "sandbox-exec" => row("-f= -n= -p= -D="),
    "taskpolicy" => row("-b -B -a -s -x -X -S= -d= -g= -c= -t= -l= -p=@norun"),
    "lockf" => row("-k -n -s -w -t=").after("file@writes"),
    "numactl" => gnu("-a,--all -b,--balancing -i,--interleave= -p,--preferred= -P,--preferred-many= \
        -m,--membind= -N,--cpunodebind= -C,--physcpubind= -l,--localalloc -s,--show@norun \
        -H,--hardware@norun"),
    "cpulimit" => gnu("-l,--limit= -c,--cpu= -b,--background -f,--foreground -m,--monitor-forks \
        -i,--include-children -q,--quiet -k,--kill -r,--restore -s,--signal= -v,--verbose -z,--lazy \
        -p,--pid=@norun -e,--exe=@norun -P,--path=@norun -h@norun").with(Detached),
    "cgexec" => row("-g= -b --sticky -h@norun"),
    "eatmydata" | "nocache" | "ccache" | "sccache" | "gamemoderun" | "catchsegv" => row(""),
    "faketime" => row("-m -f -p= --exclude-monotonic --disable-shm --date-prog= -h@norun -v@norun")
        .after("timestamp"),
    "xvfb-run" => gnu("-a,--auto-servernum -d,--auto-display -e,--error-file=@writes -f,--auth-file= \
        -n,--server-num= -l,--listen-tcp -p,--xauth-protocol= -s,--server-args= -w,--wait= -h@norun"),
    "dbus-run-session" => row("--config-file= --dbus-daemon="),
    "torsocks" | "torify" => row("-u,--user= -p,--pass= -a,--address= -P,--port= -i,--isolate \
        -6,--ipv6 -d,--debug -q,--quiet --shell@shell -h@norun"),
    "proxychains" | "proxychains4" => row("-q -f="),
    "sshpass" => row("-f=@reads -d= -p= -e=? -P= -v -h@norun -V@norun"),
    "ssh-agent" => row("-c -s -D -d -a= -E= -O= -P= -t= -k@norun"),
    "tini" | "dumb-init" | "catatonit" => row("-s -g -w -v,--verbose -p= -e= -c,--single-child \
        -r,--rewrite= -l@norun -h@norun -V@norun"),
    "daemonize" => row("-a -c=@dir -e=@writes -o=@writes -p=@writes -l= -E=@env -u= -v")
        .with(Away).with(Detached),
    "systemd-run" => gnu("--no-ask-password --user --system -H,--host=@elsewhere \
        -M,--machine=@elsewhere --scope@here -u,--unit= -p,--property= --description= --slice= \
        --slice-inherit --no-block -r,--remain-after-exit --wait --send-sighup --service-type= --uid= \
        --gid= --nice= --working-directory=@dir -d,--same-dir@here -E,--setenv=@env -t,--pty -P,--pipe \
        -q,--quiet -G,--collect -S,--shell@shell+here --path-property= --socket-property= --on-active= \
        --on-boot= --on-startup= --on-unit-active= --on-unit-inactive= --on-calendar= \
        --timer-property= -h@norun").with(Away).with(Detached),
    "systemd-inhibit" => gnu("--what= --who= --why= --mode= --no-pager --no-legend --list@norun"),
    "systemd-cat" => gnu("-t,--identifier= -p,--priority= --stderr-priority= --level-prefix=")
        .with(Detached),
    "bwrap" => row("--args=@hidden --argv0= --unshare-all --share-net --unshare-user --unshare-user-try \
        --unshare-ipc --unshare-pid --unshare-net --unshare-uts --unshare-cgroup --unshare-cgroup-try \
        --userns= --disable-userns --pidns= --uid= --gid= --hostname= --chdir=@dir --clearenv@clear \
        --setenv== --unsetenv=@unset --lock-file= --sync-fd= --bind== --bind-try== --dev-bind== \
        --dev-bind-try== --ro-bind== --ro-bind-try== --bind-fd== --ro-bind-fd== --remount-ro= \
        --overlay-src= --tmp-overlay= --ro-overlay= --proc= --dev= --tmpfs= --mqueue= --dir= --file== \
        --bind-data== --ro-bind-data== --symlink== --seccomp= --info-fd= --new-session \
        --die-with-parent --as-pid-1 --cap-add= --cap-drop= --perms= --size= --chmod== \
        --userns2= --add-seccomp-fd= --exec-label= --file-label= --block-fd= --userns-block-fd= \
        --json-status-fd= --overlay@hidden"),
    "firejail" => row("--quiet --noprofile --private=? --private-tmp --private-dev --noroot --seccomp=? \
        --nonewprivs --nosound --no3d --x11=? --caps --apparmor --debug -c --list@norun --tree@norun \
        --top@norun").with(Shell),
    "proot" => row("-r,--rootfs=@away -R=@away -S=@away -b,-m,--bind= -w,--cwd,--pwd=@away -q,--qemu= \
        -0,--root-id -i,--change-id= -k,--kernel-release= -v,--verbose=").with(Shell),
    "at" | "batch" => row("-f=@script -q= -u= -t= -o= -m -M -v -c@norun -l@norun -r@norun -d@norun -V@norun")
        .runs(Nothing).with(Permutes).with(Shell).with(Detached),

    // Python
    "uv" => parent(shared!(uv)),
    "uv run" => row(concat!(shared!(uv), shared!(uv_packages), "--extra= --all-extras --no-extra= \
        --dev --no-dev --only-dev --group= --no-group= --no-default-groups --only-group= --all-groups \
        -m,--module --gui-script --no-editable --exact --active --no-sync --locked --frozen -s,--script \
        --all-packages --package= --no-project")),
    "uv tool" => parent(shared!(uv)),
    "uvx" | "uv tool run" => row(concat!(shared!(uv), shared!(uv_packages), "--from= \
        -c,--constraints= -b,--build-constraints= --overrides= --torch-backend= --lfs -V@norun")).with(Versioned),
    "pipx" => parent("-q,--quiet -v,--verbose"),
    "pipx run" => gnu("--spec= --python= --no-cache --path --pypackages -i,--index-url= -e,--editable \
        --pip-args= --python-args= --with= --system-site-packages -q,--quiet -v,--verbose").with(Versioned),
    "poetry" => parent("-C,--directory=@dir -P,--project= -q,--quiet -v,--verbose -n,--no-interaction \
        --ansi --no-ansi --no-plugins --no-cache"),
    "poetry run" => row("-C,--directory=@dir -P,--project= -q,--quiet -v,--verbose -n,--no-interaction"),
    "pipenv" | "rye" => parent("--python= -q,--quiet -v,--verbose --bare --site-packages --pypi-mirror="),
    "pipenv run" => row("--python= --pyproject= -q,--quiet -v,--verbose --pypi-mirror= --clear \
        -l,--list@norun"),
    "pipenv shell" => row("--python= --pypi-mirror= --fancy --anyway -q,--quiet -v,--verbose")
        .runs(Joined).with(Shell).with(Detached),
    "pdm" => parent("-c,--config= -v,--verbose -q,--quiet -I,--ignore-python"),
    "pdm run" => gnu("-p,--project= -g,--global -s,--site-packages --venv= -k,--skip= --recreate \
        --env=@env --env-file=@reads --working-dir=@dir -v,--verbose -q,--quiet -l,--list@norun -j,--json@norun"),
    "hatch" => parent("-e,--env= -p,--project= -v,--verbose -q,--quiet --color --no-color --config= \
        --data-dir= --cache-dir= --interactive --no-interactive"),
    "hatch run" => row(""),
    "conda" | "mamba" | "micromamba" => parent("-r,--root-prefix= -n,--name= -v,--verbose --no-plugins"),
    "conda run" => row("-n,--name= -p,--prefix= -r,--root-prefix= --cwd=@dir -v,--verbose --dev \
        -s,--no-capture-output,--live-stream -a,--attach= -d,--detach@detached -e,--env=@env \
        --clean-env@clear --label= --debug-wrapper-scripts -h@norun"),
    "pixi" => parent("-v,--verbose -q,--quiet --color= --no-progress"),
    "pixi run" | "pixi r" => row("-x,--executable -e,--environment= -m,--manifest-path= -w,--workspace= \
        --clean-env --skip-deps --frozen --locked --as-is --no-install -v,--verbose -q,--quiet --color= \
        --no-progress --auth-file= --concurrent-downloads= --concurrent-solves= --force-activate \
        --no-completions --tls-no-verify -n,--dry-run@norun -h@norun").runs(Either),
    "pixi exec" | "pixi x" => row("-s,--spec= -w,--with= -c,--channel= -p,--platform= --force-reinstall"),

    // JavaScript
    "npx" => row(concat!(shared!(npm), "-p= --shell=@program")).with(Versioned).with(Shell),
    "npm" => parent(concat!(shared!(npm), "--shell=")),
    "npm exec" | "npm exe" | "npm x" => row(concat!(shared!(npm), "--shell="))
        .with(Permutes).with(Versioned).with(Shell),
    "npm explore" => row(concat!(shared!(npm), "--shell=@program")).after("package@away")
        .runs(Joined).with(Permutes).with(Shell),
    "pn" => row(""),
    "pnpm" => parent(shared!(pnpm)),
    "pnpm exec" => row(shared!(pnpm)),
    "pnpm recursive" | "pnpm multi" | "pnpm m" => parent(shared!(pnpm)),
    "pnpm recursive exec" => row(shared!(pnpm)).with(Away),
    "pnpx" | "pnx" | "pnpm dlx" => row(shared!(pnpm)).with(Versioned),
    "yarn" | "yarnpkg" => parent("--cwd=@dir -s,--silent --offline --verbose --prefer-offline --json \
        --non-interactive --no-progress --ignore-engines --ignore-scripts --frozen-lockfile --mutex= \
        --registry= --cache-folder= --modules-folder= --use-yarnrc= --network-timeout="),
    "yarn workspace" => parent("").after("name@away"),
    "yarn exec" | "yarn workspace exec" => row("").runs(Either),
    "yarn dlx" => row("-p,--package= -q,--quiet").with(Versioned),
    "bun" => parent("--cwd=@dir -b,--bun --silent --smol --env-file= -e,--eval=@norun -p,--print=@norun"),
    "bunx" | "bun x" => row("-b,--bun -p,--package= --no-install --silent --verbose --cwd=@dir")
        .with(Versioned),
    "bun exec" => row("").runs(Joined),
    "corepack" => row("").with(Versioned),
    "cross-env" => row("").after("NAME=VALUE"),
    "cross-env-shell" => row("").after("NAME=VALUE").runs(Joined),
    "concurrently" | "conc" => row("-n,--names= --name-separator= -c,--prefix-colors= -p,--prefix= \
        -l,--prefix-length= -m,--max-processes= -s,--success= -k,--kill-others --kill-others-on-fail \
        --ks,--kill-signal= --kill-timeout= --pad-prefix -r,--raw -g,--group --hide= --timings --no-color -t,--timestamp-format= \
        --restart-tries= --restart-after= -i,--handle-input --teardown=@code \
        -P,--passthrough-arguments@hidden -h@norun -v@norun -V@norun")
        .runs(Each).with(Permutes).with(Detached),
    "lerna" => parent(""),
    "lerna exec" => row("--scope= --ignore= --since=? --concurrency= --stream --parallel --no-bail \
        --no-prefix").runs(Joined).with(Away).with(Detached),

    // Version managers and development environments
    "mise" | "rtx" => parent(shared!(mise)),
    "mise exec" | "mise x" => row(concat!(shared!(mise), "-c,--command=@code --fresh-env --no-prepare \
        --allow-env= --allow-net= --allow-read= --allow-write= --deny-all --deny-env --deny-net \
        --deny-read --deny-write --no-deps")).after("--").with(Permutes),
    "asdf" | "pyenv" | "rbenv" | "nodenv" | "goenv" | "jenv" => parent(""),
    "asdf exec" => row(""),
    "fnm" => parent("--log-level= --fnm-dir= --arch="),
    "fnm exec" => row("--using= --log-level= --fnm-dir= --arch="),
    "volta" => parent("--verbose --quiet"),
    "volta run" => row("--node= --npm= --pnpm= --yarn= --bundled-npm --no-pnpm --no-yarn --env=@env"),
    "rustup" => parent("-v,--verbose -q,--quiet"),
    "rustup run" => row("--install -h@norun").after("toolchain").with(Interleaves),
    "bundle" | "bundler" => parent("-V,--verbose --no-color -r,--retry="),
    "bundle exec" | "bundle exe" | "bundle ex" | "bundle e" =>
        row("--keep-file-descriptors --no-keep-file-descriptors --gemfile=").runs(Either),
    "opam" | "stack" | "cabal" => parent(""),
    "opam exec" => row("--switch= --set-switch --root= --package= --cwd=@dir -v,--verbose")
        .with(Permutes),
    "direnv" => parent(""),
    "direnv exec" => row("").after("directory"),
    "nix" => parent(shared!(nix)),
    "nix develop" | "nix shell" => row(concat!(shared!(nix), "-c,--command@rest"))
        .runs(Nothing).with(Permutes).with(Shell),
    "nix run" => row(shared!(nix)).with(Permutes).with(Versioned),
    "nix-shell" => row("--run=@code --command=@code -p,--packages -A,--attr= -E,--expr -I= --pure \
        --keep= --arg== --argstr== --option== --exclude= --quiet -v,--verbose")
        .runs(Nothing).with(Permutes).with(Shell),
    "devbox" => parent("-q,--quiet"),
    "devbox run" => row("-c,--config= -e,--env=@env --env-file=@reads --environment= --pure -q,--quiet \
        -l,--list@norun").runs(Either).with(Away),
    "devenv" => parent("-v,--verbose -q,--quiet -i,--impure -P,--profile= -j,--max-jobs= -s,--system="),
    "devenv shell" => row("").with(Shell),

    // Secrets and variables
    "dotenv" => row("-e=@reads -f,--file=@reads -v=@env -c= -o,--override --no-override --no-expand \
        -p=@norun --debug@norun").after("[run]").with(Interleaves),
    "doppler" => parent(shared!(doppler)),
    "doppler run" => row(concat!(shared!(doppler), "--command=@code --preserve-env=? --only-secrets= \
        --name-transformer= --dynamic-ttl= --fallback=@writes --passphrase= --no-cache --no-fallback \
        --fallback-readonly --fallback-only --forward-signals --mount=@writes --format,--mount-format= \
        --mount-template=@reads --mount-max-reads= --no-exit-on-missing-only-secrets --watch")),
    "dotenvx" | "op" | "infisical" => parent("--account= --config= --session= --format= --token= \
        --debug --silent"),
    "dotenvx run" => row("-f,--env-file=@reads -fk,--env-keys-file=@reads -e,--env= -o,--overload \
        --convention= --strict -q,--quiet --no-masking \
        --account= --config= --projectId= --path= --token= -t,--tags= --watch --silent -c,--command=@code"),
    "env-cmd" => row("-f,--file=@reads -e,--environments= -r,--rc-file= --fallback --no-override --silent \
        --use-shell@joined --verbose --recursive -x,--expand-envs"),
    "envdir" | "envchain" => row("").after("source"),
    "aws-vault" => parent("--debug --backend= --prompt= --keychain= --file-dir= --pass-dir= \
        --pass-cmd= --pass-prefix= --secret-service-collection="),
    "aws-vault exec" => row("-d,--duration= -n,--no-session --region= -t,--mfa-token= -s,--server \
        --ec2-server --ecs-server --lazy --stdout --prompt= --backend= -j,--json@norun")
        .after("profile").with(Interleaves).with(Shell),
    "chamber" => parent("-b,--backend= -r,--retries= --verbose"),
    "chamber exec" => row("--pristine --strict --strict-value=").after("--").with(Permutes),
    "sops" => parent(""),
    "sops exec-env" | "sops exec-file" => row("--background --pristine --same-process --user= \
        --no-fifo --input-type= --output-type= --filename= --decryption-order=").after("file@reads")
        .runs(Each),

    // It hands git whatever is not one of its own commands.
    "hub" => row(""),

    // Filters of output for agents
    "rtk" => row("-v,--verbose -u,--ultra-compact --skip-env -h@norun -V@norun")
        .with(Subcommands).with(Detached),
    "rtk proxy" => row("").runs(Either).with(Detached),
    "rtk err" | "rtk test" | "rtk summary" | "rtk run" =>
        row("-c,--command=@code").runs(Joined).with(Detached),

    // Terminal multiplexers
    "tmux" => parent("-2 -C@hidden -D -l -N -q -u -v -c=@code -f= -L= -S= -T= -V@norun").with(Detached),
    "tmux new-session" => row("-A -d -D -E -P -X -c=@dir -e=@env -F= -f= -n= -s= -t= -x= -y=")
        .runs(Either).with(Detached),
    "tmux new-window" | "tmux neww" => row("-a -b -d -E -k -P -S -c=@dir -e=@env -F= -n= -t=")
        .runs(Either).with(Detached),
    "tmux split-window" | "tmux splitw" | "tmux new-pane" | "tmux newp" => row("-b -d -E -f -h -I -k -P \
        -v -W -Z -B= -c=@dir -e=@env -F= -l= -m= -p= -R= -s= -S= -t= -T= -x= -X= -y= -Y=")
        .runs(Either).with(Detached),
    "tmux respawn-pane" | "tmux respawnp" | "tmux respawn-window" | "tmux respawnw" =>
        row("-E -k -c=@dir -e=@env -t=").runs(Either).with(Away).with(Detached),
    "tmux display-popup" | "tmux popup" => row("-B -C -E -b= -c= -d=@dir -e=@env -h= -s= -S= -t= -T= \
        -w= -x= -y= -k -N").runs(Either).with(Away).with(Detached),
    "tmux run-shell" | "tmux run" => row("-b -C@hidden -E -c=@dir -d= -s= -t=").after("command@code")
        .runs(Nothing).with(Away).with(Detached),
    // What follows the condition is in tmux's own language.
    "tmux if-shell" | "tmux if" => row("-b -F -t=").after("condition@code commands@hidden")
        .runs(Nothing).with(Away).with(Detached),
    "tmux detach-client" | "tmux detach" => row("-a -P -E=@code -s= -t=")
        .runs(Nothing).with(Away).with(Detached),
    "tmux pipe-pane" | "tmux pipep" => row("-I -O -o -t=").runs(Each).with(Away).with(Detached),
    "tmux send-keys" | "tmux send" => row("-F -H@hidden -K -l -M -R -X@norun -N= -c= -t=")
        .runs(Keys).with(Away).with(Detached),
    "screen" => row("-4 -6 -a -A -c= -d -D -e= -f=? -h= -i -l -ln -L -Logfile=@writes -m -O -p= -q -r \
        -R -s= -S= -t= -T= -U -x -X -ls,-list@norun -wipe@norun -Q@norun -v@norun")
        .with(Subcommands).with(Detached),
    "screen stuff" => row("").runs(Keys).with(Away).with(Detached),
    "screen exec" => row("").with(Away).with(Detached),

    // Other machines
    "ssh" => remote(concat!(shared!(ssh), "-M"))
        .after("host").runs(Joined).with(Interleaves).with(Shell),
    "autossh" => remote(concat!(shared!(ssh), "-M="))
        .after("host").runs(Joined).with(Interleaves).with(Shell),
    "mosh" => remote("--client= --server= --ssh= --predict= --family= -p,--port= --bind-server= -a -n \
        -o -4 -6 --no-ssh-pty --no-init --local").after("host").with(Interleaves),
    "vagrant" => parent(""),
    "vagrant ssh" => remote("-c,--command=@code -p,--plain -t,--tty --no-tty")
        .after("--").runs(Joined).with(Permutes).with(Shell),
    "gcloud" => parent(global_options!(gcloud)),
    "gcloud beta" | "gcloud alpha" | "gcloud preview" => parent(global_options!(gcloud)),
    // These groups have the same `ssh` command.
    "gcloud compute" | "gcloud beta compute" | "gcloud cloud-shell" | "gcloud beta cloud-shell"
        | "gcloud workstations" | "gcloud beta workstations" => parent(global_options!(gcloud)),
    "gcloud compute tpus" => parent(global_options!(gcloud)),
    "gcloud compute tpus tpu-vm" | "gcloud compute tpus queued-resources" => parent(global_options!(gcloud)),
    "gcloud compute ssh" | "gcloud compute tpus tpu-vm ssh" => remote(concat!(global_options!(gcloud),
        "--command=@code --zone= --region= --network= --container= --worker= --ssh-flag= --plain \
        --ssh-key-file= --ssh-key-expire-after= --strict-host-key-checking= --internal-ip \
        --tunnel-through-iap --force-key-file-overwrite --dry-run@norun"))
        .after("--").runs(Joined).with(Permutes).with(Shell),
    "fly" | "flyctl" => parent("-a,--app= -t,--access-token="),
    "fly ssh" => parent(""),
    "fly ssh console" => remote("-C,--command=@code -a,--app= -c,--config= -u,--user= -r,--region= \
        --machine= -s,--select -q,--quiet --pty").runs(Nothing).with(Permutes).with(Shell),
    "heroku" => parent(""),
    "heroku run" => remote("-a,--app= -r,--remote= -e,--env= -s,--size= --type= -x,--exit-code \
        --no-tty --no-notify --no-launcher").runs(Joined).with(Permutes),
    "adb" => parent("-a -d -e -s= -t= -H= -P= -L="),
    "adb shell" | "adb exec-out" => remote("-e= -n@noinput -T -t -x").runs(Joined).with(Shell),
    "wsl" => remote("-d,--distribution= -u,--user= --cd= --shell-type= --system -e,--exec@rest \
        -l,--list@norun --install@norun --status@norun --shutdown@norun --update@norun \
        -t,--terminate=@norun").after("[~]").runs(Joined).with(Shell),

    // Containers and virtual machines
    "docker" | "podman" | "nerdctl" | "finch" => parent(global_options!(docker)),
    "docker unshare" => row("--rootless-netns").with(Shell),
    "docker machine" => parent(""),
    "docker machine ssh" => remote("--username=").after("[podman-*]").runs(Joined).with(Shell),
    "docker container" => parent(""),
    "docker exec" | "docker container exec" => remote(concat!(shared!(container), "-l,--latest@argv"))
        .after("container"),
    "docker run" | "docker container run" | "docker create" | "docker container create" =>
        remote(concat!(shared!(container), "--entrypoint=@program --health-cmd=@code --add-host= \
        --annotation= -a,--attach= --cap-add= --cap-drop= --cgroup-parent= --cgroupns= --cidfile=@writes \
        --cpu-period= --cpu-quota= -c,--cpu-shares= --cpus= --cpuset-cpus= --cpuset-mems= --device= \
        --dns= --dns-option= --dns-search= --domainname= --expose= --gpus= --group-add= \
        --health-interval= --health-retries= --health-start-period= --health-timeout= -h,--hostname= \
        --init --ip= --ip6= --ipc= --isolation= -l,--label= --label-file= --link= --log-driver= \
        --log-opt= --mac-address= -m,--memory= --memory-reservation= --memory-swap= --mount= --name= \
        --net,--network= --network-alias= --no-healthcheck --oom-kill-disable --oom-score-adj= --pid= \
        --pids-limit= --platform= --pod= -p,--publish= -P,--publish-all --pull= -q,--quiet --read-only \
        --replace --restart= --rm --runtime= --security-opt= --shm-size= --sig-proxy --stop-signal= \
        --stop-timeout= --storage-opt= --sysctl= --tmpfs= --ulimit= --userns= --uts= -v,--volume= \
        --volume-driver= --volumes-from= --blkio-weight= --blkio-weight-device= --cpu-rt-period= \
        --cpu-rt-runtime= --device-cgroup-rule= --device-read-bps= --device-read-iops= \
        --device-write-bps= --device-write-iops= --health-start-interval= --link-local-ip= \
        --memory-swappiness= --use-api-socket --disable-content-trust --arch= --os= --authfile= \
        --cgroups= --env-host --gidmap= --uidmap= --http-proxy --no-hosts --requires= --rmi --rootfs \
        --secret= --systemd= --timeout= --tls-verify --tz= --umask= --unsetenv=")).after("image@image"),
    "docker compose" | "docker-compose" | "podman-compose" => parent(global_options!(compose)),
    "docker compose exec" => remote(concat!(shared!(container), "-T,--no-TTY,--no-tty --index= \
        --dry-run@norun")).after("service"),
    "docker compose run" => remote(concat!(shared!(container), "-T,--no-TTY,--no-tty --build --rm \
        --entrypoint=@program --name= --no-deps -l,--label= -p,--publish= -P,--service-ports --pull= \
        -q,--quiet --quiet-pull --remove-orphans --use-aliases -v,--volume= --cap-add= --cap-drop= \
        --quiet-build --env-from-file=@reads --dry-run@norun")).after("service"),
    "kubectl" | "oc" => parent(global_options!(kubectl)),
    "kubectl exec" => remote(concat!(global_options!(kubectl), "-c,--container= -f,--filename=@argv -i,--stdin \
        -t,--tty -q,--quiet --pod-running-timeout=")).after("pod").with(Interleaves),
    "kubectl run" | "kubectl debug" => remote(concat!(global_options!(kubectl), "--image= --image-pull-policy= \
        -c,--container= --command --env=@env -l,--labels= --overrides= --port= --restart= --rm --attach \
        --privileged --target= --copy-to= -i,--stdin -t,--tty -q,--quiet -o,--output= --dry-run=? \
        --annotations= --expose --leave-stdin-open --override-type= --pod-running-timeout= --custom= \
        --set-image= --share-processes --same-node --replace")).after("--").with(Permutes),
    "kubectl rsh" => remote(concat!(global_options!(kubectl), "-c,--container= --shell= -t,--tty -T,--no-tty"))
        .after("pod").with(Shell),
    "lxc" | "incus" | "multipass" => parent("--project= -q,--quiet"),
    "lxc exec" => remote("--cwd= -d,--working-directory= --env=@env --user= --group= --mode= --project= \
        -t,--force-interactive -T,--force-noninteractive -n,--disable-stdin")
        .after("instance").with(Interleaves),
    "limactl" => parent("--debug --log-level="),
    "limactl shell" => remote("--workdir= --shell= --reconnect --preserve-env")
        .after("instance NAME=VALUE").with(Interleaves).with(Shell),
    "distrobox" => parent(""),
    "distrobox enter" => remote("-n,--name= -r,--root -T,--no-tty -a,--additional-flags= -e,--exec@rest")
        .after("--").with(Permutes).with(Shell),
    "toolbox" => parent(""),
    "toolbox run" => remote("-c,--container= -d,--distro= -r,--release="),
    "devcontainer" => parent(""),
    "devcontainer exec" => remote("--workspace-folder= --config= --container-id= --id-label= \
        --remote-env=@env --docker-path= --log-level="),
    "apptainer" | "singularity" => parent("-d,--debug -q,--quiet -s,--silent -v,--verbose"),
    "apptainer exec" => remote("-B,--bind= --env=@env -H,--home= --pwd,--cwd= -e,--cleanenv \
        -c,--contain -C,--containall -f,--fakeroot --nv -w,--writable").after("image"),
}
