//! The programs without subcommands. Where GNU's and BSD's differ, a row has the options of both.

use super::tool::Language::{Awk, Jq, Sed, Yq};
use super::tool::Operands::*;
use super::tool::Tool;
use crate::options::Spec;

/// Adds the options that all of GNU's tools have.
macro_rules! whole {
    ($operands:expr, $($options:expr),+) => {
        $operands.gnu(concat!($($options, " ",)+ "--help@help --version@help")).whole()
    };
}

/// The options that `cp`, `mv`, `ln` and `install` share.
macro_rules! placing {
    () => {
        "--backup=? -b -S,--suffix= -t,--target-directory=@into -T,--no-target-directory@onto \
         -v,--verbose"
    };
}

/// The options that `gzip` and its kin share.
macro_rules! packing {
    () => {
        "-c,--to-stdout,--stdout@print -d,--uncompress,--decompress@unpack -k,--keep@keep \
         -f,--force -t,--test@print -l,--list@print -r,--recursive@recursive -S,--suffix=@suffix \
         -T,--threads= -F,--format=? -C,--check=? -M,--memlimit=? -D=@read -p,--processes= -o=@write \
         --rm@remove -h,--help@help -V,--version@help"
    };
}

/// The row of the program whose [main name](super::main_name) is `name`.
#[rustfmt::skip]
pub(super) fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        // Reading
        "cat" | "rev" | "sum" | "tsort" | "zcat" | "gzcat" | "bzcat" | "xzcat" | "zstdcat" | "zless"
        | "zmore" | "look" | "lolcat" | "nm" | "zipinfo" => Read.gnu(""),
        "head" => whole!(Read, "-c,--bytes= -n,--lines= -NUM -q,--silent,--quiet -v,--verbose \
            -z,--zero-terminated"),
        "tail" => whole!(Read, "-c,--bytes= -n,--lines= -NUM -b= -f>--follow --follow=? -F>--follow \
            --max-unchanged-stats= --pid= -q,--silent,--quiet -r --retry -s,--sleep-interval= \
            -v,--verbose -z,--zero-terminated --debug"),
        "nl" => Read.gnu("-b,--body-numbering= -d,--section-delimiter= -f,--footer-numbering= \
            -h,--header-numbering= -i,--line-increment= -l,--join-blank-lines= -n,--number-format= \
            -s,--number-separator= -v,--starting-line-number= -w,--number-width="),
        "wc" => whole!(Read, "-c,--bytes -m,--chars -l,--lines -L,--max-line-length -w,--words \
            --files0-from=@list --total="),
        "cut" => Read.gnu("-b,--bytes= -c,--characters= -d,--delimiter= -f,--fields= --output-delimiter="),
        "tac" => Read.gnu("-s,--separator="),
        "paste" => Read.gnu("-d,--delimiters="),
        "join" => Read.gnu("-a= -e= -j= -o= -t= -v= -1= -2="),
        "comm" => Read.gnu("--output-delimiter="),
        "fold" | "fmt" => Read.gnu("-w,--width= -g,--goal= -p,--prefix="),
        "expand" | "unexpand" => Read.gnu("-t,--tabs="),
        "pr" => Read.gnu("-D,--date-format= -h,--header= -l,--length= -N,--first-line-number= \
            -o,--indent= -w,--width= -W,--page-width= -e=? -i=? -n=? -s=? -S=?"),
        "column" => Read.gnu("-c,--output-width= -s,--separator= -o,--output-separator= -N,--table-columns= \
            -H,--table-hide= -R,--table-right= -O,--table-order= -l,--table-columns-limit="),
        "od" => Read.gnu("-A,--address-radix= -j,--skip-bytes= -N,--read-bytes= -S= -t,--format= -w=? --endian="),
        "hexdump" | "hd" => Read.gnu("-e,--format= -f,--format-file=@read -n,--length= -s,--skip="),
        "strings" => Read.gnu("-n,--bytes= -t,--radix= -e,--encoding= -T,--target= -s,--output-separator="),
        "file" => Read.gnu("-f,--files-from=@list -m,--magic-file=@read -e,--exclude= -F,--separator= -P,--parameter="),
        "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "b2sum" | "cksum"
        | "shasum" => Read.gnu("-a,--algorithm= -l,--length="),
        "md5" => Read.plain("-s="),
        "cmp" => Read.gnu("-i,--ignore-initial= -n,--bytes="),
        "diff3" => Read.gnu("-L,--label= --diff-program="),
        "diff" | "sdiff" | "colordiff" | "delta" | "difft" => Read.gnu("-C= -U= -W,--width= \
            -F,--show-function-line= -L,--label= -x,--exclude= -X,--exclude-from=@read -S,--starting-file= \
            --from-file=@read --to-file=@read -I,--ignore-matching-lines= -D,--ifdef= --tabsize="),
        "more" | "most" => Read.plain("-n,--lines="),
        "view" => Read.plain("-c= --cmd= -S=@read -u=@read -U= -i= -t= -T="),
        "less" => Read.plain("-b= -h= -j= -k=@read -o,-O,--log-file=@write \
            -p,--pattern= -P= -t= -T=@read -x= -y= -z=").sometimes_writes(),
        "bat" => Read.plain("-l,--language= -H,--highlight-line= -r,--line-range= -m,--map-syntax= \
            --file-name= --style= --theme= --color= --paging= --pager= --tabs= --wrap= --terminal-width="),
        "shellcheck" => Read.plain("-e,--exclude= -f,--format= -i,--include= -o,--enable= -P,--source-path= \
            -s,--shell= -S,--severity="),
        "base64" | "base32" | "basenc" => Read.gnu("-d,-D,--decode -w,--wrap= -b,--break= --input=@read \
            -o,--output=@write").sometimes_writes(),
        "iconv" => Read.gnu("-f,--from-code= -t,--to-code= -o,--output=@write").sometimes_writes(),
        "sort" => Read.gnu("-k,--key= -t,--field-separator= -o,--output=@write -S,--buffer-size= \
            -T,--temporary-directory= --files0-from=@list --random-source=@read --sort= --parallel= \
            --batch-size= --compress-program= -r,--reverse -n,--numeric-sort -u,--unique").sometimes_writes(),
        "shuf" => Read.gnu("-e,--echo@dry -i,--input-range= -n,--head-count= -o,--output=@write \
            --random-source=@read").sometimes_writes(),
        "uniq" => Convert.gnu("-f,--skip-fields= -s,--skip-chars= -w,--check-chars=").sometimes_writes(),
        "xxd" => Convert.plain("-c,-cols= -g,-groupsize= -l,-len= -n,-name= -o= -s,-seek= -R= -ps -plain \
            -include -revert -bits").sometimes_writes(),
        "split" => Split.gnu("-a,--suffix-length= --additional-suffix= -b,--bytes= -C,--line-bytes= \
            --filter= -l,--lines= -n,--number= -t,--separator= -p="),
        "csplit" => Split.gnu("-f,--prefix=@prefix -b,--suffix-format= -n,--digits="),
        "openssl" => Unopened.with(Spec::single_dash("-in=@read -key=@read -inkey=@read -signkey=@read \
            -sign=@read -kfile=@read -cert=@read -CA=@read -CAkey=@read -CAfile=@read -config=@read \
            -out=@write -keyout=@write -help@help")).sometimes_writes(),
        "date" => Unopened.gnu("-d,--date= -f,--file=@read -r,--reference= -s,--set= -I,--iso-8601=? -v="),
        "tree" => Unopened.plain("-L= -P= -I= -o=@write --filelimit= --charset=").sometimes_writes(),

        // Searching and filtering
        "grep" | "zgrep" => whole!(Search, "-E,--extended-regexp -F,--fixed-strings -G,--basic-regexp \
            -P,--perl-regexp -e,--regexp=@given -f,--file=@file -i,-y,--ignore-case --no-ignore-case \
            -w,--word-regexp -x,--line-regexp -z,--null-data -s,--no-messages -v,--invert-match -V@help \
            -m,--max-count= -b,--byte-offset -n,--line-number --line-buffered -H,--with-filename \
            -h,--no-filename --label= -o,--only-matching -q,--silent,--quiet --binary-files= -a,--text -I \
            -d,--directories= -D,--devices= -r,--recursive@recursive \
            -R,--dereference-recursive@recursive>--recursive --include=@only --exclude=@skip --exclude-from=@read \
            --exclude-dir=@skip --include-dir= -L,--files-without-match -l,--files-with-matches -c,--count \
            -T,--initial-tab -Z,--null -B,--before-context= -A,--after-context= -C,--context= -NUM \
            --group-separator= --no-group-separator --colour,--color=? -U,--binary -J -O -p -S -u"),
        "rg" => SearchHere.plain("-e,--regexp=@given -f,--file=@file --files@dry -l,--files-with-matches \
            -i,--ignore-case -F,--fixed-strings -w,--word-regexp -0,--null -S,--smart-case --no-ignore \
            -.,--hidden@hidden -u,--unrestricted@hidden --type-list@dry -g,--glob=@only \
            --iglob=@only -t,--type= -T,--type-not= --type-add= --type-clear= -A,--after-context= \
            -B,--before-context= -C,--context= -m,--max-count= -M,--max-columns= -d,--maxdepth,--max-depth= \
            --max-filesize= -j,--threads= -r,--replace= -E,--encoding= --color= --colors= --sort= --sortr= \
            --ignore-file=@read --pre= --pre-glob= --engine= --context-separator= --path-separator= \
            --field-context-separator= --field-match-separator= --dfa-size-limit= --regex-size-limit= \
            --hostname-bin= --hyperlink-format= --generate=@help -h@help -V@help"),
        "ag" | "ack" => SearchHere.plain("-A,--after-context= --after=? -B,--before-context= --before=? \
            --files-from=@list -C,--context=? -g,--filename-pattern=@dry \
            -G,--file-search-regex= -p,--path-to-ignore=@read -W,--width= --workers= \
            -m,--max-count= --ignore= --ignore-dir= --depth= --match=@given --pager="),
        "sed" => whole!(Filter(Sed), "-n,--silent,--quiet -e,--expression=@given -f,--file=@file \
            -i,-I,--in-place=?@edit -l --line-length= -H -E,-r,--regexp-extended -s,--separate -u,--unbuffered \
            -z,--null-data --debug --follow-symlinks --posix --sandbox -a -b,--binary").sometimes_writes(),
        "awk" => Filter(Awk).with(Spec::gnu("-F,--field-separator= -v,--assign= -f,--file=@file -E,--exec=@file \
            -e,--source=@given -i,--include= -l,--load= -W=").stop_at_operand()).sometimes_writes(),
        "jq" | "gojq" | "jaq" => Filter(Jq).plain("--arg== --argjson== --slurpfile==@read --rawfile==@read \
            -f,--from-file@given -L,--library-path= --indent= --args@dry --jsonargs@dry -h@help"),
        "yq" => Filter(Yq).plain("-i,--in-place,--inplace@edit -o,--output-format= -p,--input-format= \
            -I,--indent= --from-file=@file --expression=@given -s,--split-exp= --arg== --argjson== \
            --slurpfile==@read --rawfile==@read -h@help").sometimes_writes(),

        // Running a file
        "source" | "." => Interpret.with(Spec::new("-p=").stop_at_operand()),
        "sh" | "bash" | "dash" | "zsh" | "ksh" => Interpret.with(Spec::new("-c@given -s@given -o= +o= -O= +O= \
            --rcfile,--init-file=@read").stop_at_operand()),
        "python" | "python2" => Interpret.with(Spec::new("-c=@given -m=@given -W= -X= \
            --check-hash-based-pycs= -V@help").stop_at_operand()),
        "node" => Interpret.with(Spec::new("-e,--eval=@given -p,--print=@given -r,--require= --import= --loader= \
            --env-file= --env-file-if-exists=@read --input-type= -C,--conditions= --run=@given").stop_at_operand()),
        "perl" => Interpret.with(Spec::new("-e,-E=@given -i=?@edit -n@loop -p@loop -a@loop -F=?@loop -I= -m,-M=? \
            -x=? -C=? -d=? -D=? -V=?").stop_at_operand()).sometimes_writes(),
        "ruby" => Interpret.with(Spec::new("-e=@given -i=?@edit -n@loop -p@loop -F=? -I= -r= -C= -E= -W=? -x=?")
            .stop_at_operand()).sometimes_writes(),

        // Database clients
        "psql" => Unopened.gnu("-f,--file=@read -o,--output=@write -L,--log-file=@write -c,--command= \
            -d,--dbname= -v,--variable,--set= -F,--field-separator= -P,--pset= -R,--record-separator= \
            -T,--table-attr= -h,--host= -p,--port= -U,--username=").sometimes_writes(),
        "pg_dump" | "pg_dumpall" => Unopened.gnu("-f,--file=@write -F,--format= -d,--dbname= -n,--schema= \
            -t,--table= -h,--host= -p,--port= -U,--username=").sometimes_writes(),
        "mysql" | "mariadb" | "mysqldump" => Unopened.plain("--defaults-file=@read --defaults-extra-file=@read \
            --tee=@write --result-file=@write -e,--execute= -p=? -u= -h= -P= -D= -S=").sometimes_writes(),
        "sqlite3" | "duckdb" => Database.with(Spec::single_dash("-init=@read -cmd= -separator= -nullvalue= \
            -newline= -mmap= -vfs=")),

        // Writing and removing
        "tee" => whole!(Write, "-a,--append -i,--ignore-interrupts -p --output-error=?"),
        "sponge" | "mkfifo" => Write.gnu("-m,--mode="),
        "truncate" => whole!(Write, "-c,--no-create -o,--io-blocks -r,--reference= -s,--size="),
        "fallocate" => Write.gnu("-l,--length= -o,--offset="),
        "shred" => whole!(Write, "-f,--force -n,--iterations= --random-source=@read -s,--size= \
            -u@remove>--remove --remove=?@remove -v,--verbose -x,--exact -z,--zero"),
        "dd" => Dd.gnu(""),
        "rm" => whole!(Delete, "-f,--force#ask -i#ask -I#ask --interactive=? --one-file-system \
            --no-preserve-root --preserve-root=? -r,-R,--recursive@recursive -d,--dir -v,--verbose -P -W -x"),
        "rmdir" => whole!(Delete, "--ignore-fail-on-non-empty -p,--parents -v,--verbose"),
        "unlink" => Delete.gnu(""),
        "rimraf" | "trash" | "trash-put" => DeleteTree.plain("-h@help"),
        "touch" => whole!(Touch, "-a -A= -c,--no-create -d,--date= -f -h,--no-dereference -m -r,--reference= \
            -t= --time="),
        "mkdir" => whole!(MakeDirectory, "-m,--mode= -p,--parents -v,--verbose -Z --context=?"),
        "mktemp" => whole!(MakeTemporary, "-d,--directory -u,--dry-run@dry -q,--quiet --suffix= -p= --tmpdir=? -t")
            .sometimes_writes(),
        // A mode may look like options: `chmod -x file`.
        "chmod" => whole!(Attribute, "-c,--changes -f,--silent,--quiet -v,--verbose --no-preserve-root \
            --preserve-root --reference=@given -R,--recursive@recursive -h,--no-dereference --dereference \
            -H -L -P -E@given -I@given -N@given -r@given -w@given -x@given -X@given -s@given -t@given"),
        "chown" | "chgrp" => whole!(Attribute, "-c,--changes -f,--silent,--quiet -v,--verbose --dereference \
            -h,--no-dereference --from= --no-preserve-root --preserve-root --reference=@given \
            -R,--recursive@recursive -H -L -P -n -x"),
        "chflags" => Attribute.plain("-R@recursive"),
        "chattr" => Attribute.plain("-R@recursive -i@given -a@given -v= -p="),
        "cp" => whole!(Copy, placing!(), "-a,--archive@recursive>--recursive --attributes-only --copy-contents \
            -c -d --debug -f,--force -i,--interactive -H -l,--link@link -L,--dereference -n,--no-clobber \
            -P,--no-dereference -p --preserve=? --no-preserve= --parents@parents -R,-r,--recursive@recursive \
            --reflink=? --remove-destination --sparse= --strip-trailing-slashes -s,--symbolic-link@symbolic \
            -u>--update --update=? -x,--one-file-system -N -X -Z --context=?"),
        "install" => whole!(Copy, placing!(), "-c -C,--compare -d,--directory@directories -D -g,--group= \
            -m,--mode= -o,--owner= -p,--preserve-timestamps -s,--strip --strip-program= --preserve-context \
            -Z --context=? -B= -f= -h= -l= -M=@write -N= -U"),
        "mv" => whole!(Move, placing!(), "-f,--force -i,--interactive -n,--no-clobber --no-copy --debug -h@replace \
            --strip-trailing-slashes -u>--update --update=? -Z,--context"),
        "ln" | "link" => whole!(Link, placing!(), "-d,-F,--directory -f,--force -i,--interactive -L,--logical \
            -h,-n,--no-dereference@replace -P,--physical -r,--relative@relative -s,--symbolic@symbolic -w"),
        "scp" => Transfer.plain("-r@recursive -c= -D= -F=@read -i= -J= -l= -o= -P= -S= -X="),
        "rsync" => Transfer.plain("-a,--archive@recursive>--recursive -r,--recursive@recursive -n,--dry-run@dry \
            --list-only@dry -R,--relative@parents --del,--delete@mirror --delete-before@mirror>--delete \
            --delete-during@mirror>--delete --delete-delay@mirror>--delete --delete-after@mirror>--delete \
            --delete-excluded@mirror>--delete --remove-source-files@remove --exclude=@skip --include=@keep \
            -f,--filter=@keep --exclude-from=@read --include-from=@read --files-from=@read --password-file=@read \
            --log-file=@write -e,--rsh= --rsync-path= -B,--block-size= -T,--temp-dir= -M,--remote-option= \
            --backup-dir= --suffix= --chmod= --chown= --compare-dest= --copy-dest= --link-dest= --partial-dir= \
            --max-size= --min-size= --max-delete= --bwlimit= --timeout= --port= --info= --out-format= \
            --address= --cc,--checksum-choice= --checksum-seed= --zc,--compress-choice= --zl,--compress-level= \
            --compress-threads= --skip-compress= --contimeout= --copy-as= --debug= --stderr= --usermap= \
            --groupmap= --iconv= --log-file-format= --max-alloc= -@,--modify-window= --outbuf= --protocol= \
            --sockopts= --stop-after= --stop-at= --early-input=@read --read-batch=@read --write-batch=@write \
            --only-write-batch=@write"),
        "find" => Find.with(Spec::single_dash("")),
        "patch" => Patch.gnu("-p,--strip= -i,--input=@read -o,--output=@write -r,--reject-file=@write \
            -d,--directory= -C,--check,--dry-run@dry -F,--fuzz= -D,--ifdef= -V,--version-control= -B,--prefix= \
            -Y,--basename-prefix= -z,--suffix= -g,--get= -R,--reverse -v,--version@help"),
        "apply_patch" | "applypatch" => ApplyPatch.plain(""),

        // Editing and formatting
        "vi" | "vim" | "nvim" | "ex" | "vimdiff" => Edit.plain("-c= --cmd= -S=@read -u=@read -U= -i= -t= -T= -w=@write -W=@write"),
        "history" => Unopened.plain("-a=@write -w=@write -n=@read -r=@read -d=").sometimes_writes(),
        "nano" | "pico" | "ed" | "emacs" | "micro" | "hx" | "code" | "subl" | "dos2unix" | "unix2dos"
        | "sudoedit" => Edit.plain(""),
        "gofmt" | "gofumpt" | "goimports" => Format("*.go").with(Spec::single_dash("-w@edit -r= -local= -lang= \
            -srcdir= -modpath= -cpuprofile=@write")).sometimes_writes(),
        "clang-format" => Format("*").with(Spec::single_dash("-i@edit -n,-dry-run@dry -style= \
            -fallback-style= -assume-filename= -files=@list -lines= -offset= -length=")).sometimes_writes(),
        "shfmt" => Format("*sh").with(Spec::single_dash("-w,-write@edit -i,-indent= \
            -ln,-language-dialect= -filename=")).sometimes_writes(),
        "prettier" => Format("*.[cghjlmsvy]* *.ts*").plain("-w,--write@edit --config=@read --ignore-path=@read --parser= \
            --plugin= --log-level= --stdin-filepath= --print-width= --tab-width= --trailing-comma= \
            --end-of-line= --prose-wrap= --cache-location= --cache-strategy=").sometimes_writes(),
        "eslint" => Format("*.[jt]s *.[cm][jt]s *.[jt]sx *.vue").plain("--fix@edit -c,--config=@read --ext= -f,--format= \
            -o,--output-file=@write --rule= --max-warnings= --ignore-pattern= --fix-type= --parser= \
            --plugin= --global= --cache-location= --cache-strategy= --concurrency= --stdin-filename=").sometimes_writes(),
        "black" => Reformat("*.*py*").plain("--check@check --diff@check -c,--code=@dry -l,--line-length= \
            -t,--target-version= --config=@read --include= --exclude= --extend-exclude= --force-exclude= \
            --line-ranges= --stdin-filename= -W,--workers= -h@help"),
        "isort" => Reformat("*.py*").plain("-c,--check,--check-only@check --df,--diff@check -d,--stdout@check \
            --show-files@dry --show-config@dry -l,-w,--line-length= --profile= -s,--skip= --extend-skip= \
            --sg,--skip-glob= --sp,--settings-file,--settings-path= --src,--src-path= -p,--project= -j,--jobs= \
            -m,--multi-line= -a,--add-import= -h@help"),
        "rustfmt" => Reformat("*.rs").plain("--check@check --edition= --config= --config-path= --emit= \
            --style-edition= --color= -h@help -V@help"),

        // Archives
        "gzip" | "pigz" => Compress(".gz").gnu(packing!()),
        "bzip2" => Compress(".bz2").gnu(packing!()),
        "xz" => Compress(".xz").gnu(packing!()),
        "zstd" => Compress(".zst").gnu(packing!()),
        "gunzip" | "unpigz" | "bunzip2" | "unxz" | "unzstd" => Decompress.gnu(packing!()),
        "tar" => Tar.gnu("-c,--create@pack -r,--append@pack -u,--update@pack -A,--concatenate@pack \
            -x,--get,--extract@unpack -t,--list -d,--diff --delete@edit -f,--file= -C,--directory= \
            -O,--to-stdout@print --to-command=@print --remove-files@remove --exclude=@skip -T,--files-from=@list \
            -X,--exclude-from=@read --add-file=@read -g,--listed-incremental=@write --index-file=@write \
            --strip-components=@renames --xform,--transform=@renames -P,--absolute-names@anywhere \
            -b,--blocking-factor= -F,--new-volume-script,--info-script= -H,--format= -I,--use-compress-program= -K,--starting-file= \
            -L,--tape-length= -N,--after-date,--newer= -V,--label= --group= --owner= --mode= --mtime= --sort= --suffix= \
            --newer-mtime= --checkpoint=? --checkpoint-action= --rsh-command= --record-size= --pax-option= \
            --exclude-tag= --exclude-tag-all= --exclude-tag-under= --exclude-ignore= --owner-map=@read \
            --group-map=@read --xattrs --xattrs-exclude= --xattrs-include= --quoting-style= --level= \
            --warning= -z,--gzip -j,--bzip2 -J,--xz -v,--verbose"),
        "zip" => Zip.plain("-r,--recurse-paths@recursive -m,--move@remove -d,--delete@dry -x,--exclude -i,--include \
            -b= -n= -P,--password= -t,-tt= -ds= -lf=@write -Z= -s= -O,--out=@write -@@list -h@help"),
        "unzip" => Unzip.plain("-d= -P= -x -l@print -v@print -t@print -p@print -c@print -z@print -Z@print -j@renames"),

        // Downloading
        "curl" => Curl.gnu("-o,--output=@save --output-dir= -O,--remote-name,--remote-name-all \
            -J,--remote-header-name -d,--data=@data --data-ascii=@data>--data --data-binary=@data>--data \
            --data-urlencode=@data>--data --data-raw=>--data --json=@data -F,--form=@data -H,--header=@data \
            -w,--write-out=@data --url-query=@data --variable=@data --form-string= -T,--upload-file=@read \
            -K,--config=@read --netrc-file=@read --cacert=@read --key=@read -E,--cert=@read --etag-compare=@read \
            -c,--cookie-jar=@write -D,--dump-header=@write --stderr=@write --trace=@write --trace-ascii=@write \
            --etag-save=@write --libcurl=@write -X,--request= --url= -u,--user= -A,--user-agent= -b,--cookie=@data \
            -C,--continue-at= -e,--referer= -m,--max-time= -P,--ftp-port= -Q,--quote= -r,--range= -t= \
            -U,--proxy-user= -x,--proxy= -y,--speed-time= -Y,--speed-limit= --keepalive-time= --socks5= \
            --socks5-hostname= --tls-max= --cert-type= --key-type= --pass= --rate= --parallel --parallel-max= \
            --proxy-header=@data --proxy-cacert=@read --proxy-cert=@read --proxy-key=@read --crlfile=@read \
            --pubkey=@read --alt-svc=@write --hsts=@write -z,--time-cond= --connect-timeout= --connect-to= --resolve= \
            --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize= --limit-rate= --noproxy= \
            --interface= --oauth2-bearer= --proto= --unix-socket= --aws-sigv4= --capath= --ciphers= \
            -k,--insecure -L,--location -s,--silent -S,--show-error -f,--fail -I,--head -G,--get --netrc \
            -h@help -V@help"),
        "wget" => Wget.gnu("-O,--output-document=@write -o,--output-file=@write -a,--append-output=@write \
            --save-cookies=@write -P,--directory-prefix= -i,--input-file=@list --post-file=@read --body-file=@read \
            --load-cookies=@read --config=@read --private-key=@read --spider@dry -r,--recursive@recursive \
            -m,--mirror@recursive -p,--page-requisites@recursive -x,--force-directories@recursive \
            --content-disposition@recursive -e,--execute= -B,--base= -t,--tries= -T,--timeout= -w,--wait= \
            -Q,--quota= -U,--user-agent= -l,--level= -A,--accept= -R,--reject= -D,--domains= -n= \
            -I,--include-directories= -X,--exclude-directories= \
            --header= --user= --password= --referer= --method= --post-data= --body-data= --limit-rate= \
            --progress= --cut-dirs= --certificate=@read --ca-certificate=@read --crl-file=@read \
            --rejected-log=@write --use-askpass= --connect-timeout= --read-timeout= --dns-timeout= --waitretry= \
            --http-user= --http-password= --proxy-user= --proxy-password= --accept-regex= --reject-regex= \
            --restrict-file-names= --secure-protocol= --retry-on-http-error= --compression= -h@help -V@help"),

        // These never run their arguments, and no file of theirs is followed.
        "ls" | "dir" | "stat" | "du" | "df" | "test" | "[" | "echo" | "printf" | "true" | "false" | "yes"
        | "pwd" | "which" | "whereis" | "whatis" | "apropos" | "man" | "info" | "tldr" | "basename"
        | "dirname" | "realpath" | "readlink" | "tr" | "col" | "seq" | "expr" | "bc" | "dc" | "factor"
        | "numfmt" | "sleep" | "cal" | "id" | "whoami" | "groups" | "who" | "w" | "uname" | "hostname"
        | "nproc" | "uptime" | "free" | "printenv" | "locale" | "tty" | "stty" | "tput" | "clear" | "sync"
        | "getconf" | "getent" | "uuidgen" | "ps" | "top" | "pgrep" | "pkill" | "pidof" | "kill" | "killall"
        | "lsof" | "ss" | "netstat" | "ping" | "dig" | "host" | "nslookup" | "lsblk" | "lscpu" | "sw_vers"
        | "pbcopy" | "pbpaste" | "say" | "notify-send" | "logger" | "eza" | "exa" | "cloc" | "tokei"
        | "envsubst" | "ldd" | "objdump" | "readelf" | "otool" | "ssh-add" | "ssh-keyscan" | "pytest"
        | "py.test" | "mypy" | "pyright" | "pylint" | "flake8" | "pyreverse" | "sphinx-build" | "msgfmt"
        | "staticcheck" | "govulncheck" | "gopls" | "tsc" | "jest" | "vitest" | "mocha" | "rustc" | "cc"
        | "c++" | "gcc" | "g++" | "clang" | "clang++" | "ld" | "javac" | "actionlint" | "hadolint"
        | "yamllint" | "markdownlint" | "codespell" => Unopened.plain(""),
        _ => return None,
    })
}
