//! Random programs from a grammar of the constructs that the evaluator follows.
//!
//! They always end: loops are counted, and a function or script calls only those of a lower rank.
//! They write only below `$M`.

use cmdscan::quote;

/// In a template, `%x` is replaced as [`Generator::fill`] says.
#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "%l; %l", "%l\n%l", "{ %l; } && { %l; }", "{ %l; } || { %l; }", "%c && %c || %c", "! %c", "( %l )", "{ %l; }", "%c | { %l; }",
    "{ %l; } | %c", "{ %l; } & wait", "if %c; then %l; fi", "if %c; then %l; else %l; fi", "if %c; then %l; elif %c; then %l; else %l; fi",
    "for %v in %w %w; do %l; done", "for %v; do %l; done", "for ((%n = 0; %N < 2; %N++)); do %l; done",
    "%n=0; while ((%N++ < 3)); do %l; done", "%n=0; until ((%N++ > 1)); do %l; %c && continue; %l; done",
    "for %v in 1 2; do %l; %c || break; %l; done", "case %w in a*) %l;; b) %l;& c) %l;;& *) %l;; esac", "case %w in a) %l;; esac",
    "while read -r %v; do %l; done <<< %w", "printf '%%s\\n' %w %w | while read -r %v %v; do %l; done", "%F", "%F", "%F; %f %w %w",
    "eval %q", "/bin/bash -c %q zero %w %w", "/bin/bash <<< %q", "echo %q | /bin/bash", "/usr/bin/env %v=%w /bin/bash -c %q",
    ". <(echo %q)", "%S", "%v=$( %l )", "p \"$( %l )\"", "trap %q EXIT", "( set -e; %l; %l )", "%c || exit", "%c || return",
    "/bin/cat <<EOF | /bin/bash\np $%v \\$%v\nEOF\n:", "{ %l; } >/dev/null 2>&1", "shopt -s expand_aliases; alias al='p aliased'\nal %w",
];

#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "%c", "%c", "%c", "%c", "%c", "%c", "%v=%a", "%v=%a", "%v=%a", "%v+=%a", "%v=%a %v=%a", "%v=(%w %w)", "%v+=(%w)", "%v[1]=%a",
    "export %v=%a", "export %v", "export -n %v", "local %v=%a", "local %v", "declare %v=%a", "declare -g %v=%a", "unset %v",
    "readonly z=%a", "declare -n r=%v; r=%a", "declare -u %v", "set -- %w %w", "set --", "shift", "read -r %v <<< %w",
    "read %v %v <<< 'a b c'", "printf -v %v '%%s-%%s' %w %w", "mapfile -t %v <<< %w", "((%v = 3))", "let %v++", ": ${%v:=%t}",
    "getopts ab %v -a", "IFS=,", "IFS=' ,'", "unset IFS", "set -a", "set -f", "shopt -s nullglob", "cd a", "cd b", "cd ..", "cd -",
    "cd ~/a", "cd missing", "pushd a", "popd", "echo %w", "echo -n %w", "printf '%%s ' %w %w", "pwd", "%f %w %w", "%v=%a %f %w",
    "unset -f %f", "export -f %f", "%s", ": $((6 / %v))", ": $((%v + 1))", ": ${%v:?}", ": ${%v.a}", ": ${!%v}", "set -u", "set -e",
    "shopt -s failglob", "shopt -s lastpipe", "echo %w | read %v", "{ %v=%a; } < missing", "read -ra %v <<< %w",
    "IFS=', ' read -r %v %v <<< %w", "IFS=, read -ra %v <<< ',a,,b c,'", "IFS=. read %v %v <<< %w", "read <<< %w; %v=$REPLY",
    "readarray %v < <(printf '%%s\\n' %w %w)", "pushd -n b",
];

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "p %w", "p %w %w", "q %w %w %w", "fail %w", "fail", "%v=%a p %w", "command p %w", "/usr/bin/env q %w", "p >/dev/null %w",
    "p \"$x\" \"$y\" \"$z\"", "$(echo p) %w", "%f %w",
];

const TEXTS: &[&str] = &["a", "b", "ab", "a.b.c", "a,b", "1", "-n", "p", "x/y"];

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "%t", "%t", "'a b'", "''", "' a, b '", "\"%t %t\"", "$%v", "\"$%v\"", "\"$%v\"%t", "${%v}%t", "\"$1\"", "$2", "\"$E\"", "$#", "~", "$'a\\tb'",
    "${%v:-%t}", "\"${%v-a b}\"", "${%v:+\"$%v\" b}", "${%v#a}", "\"${%v##*.}\"", "${%v%%.*}", "\"${%v/a/%t}\"", "${%v//[ab]/c}", "${#%v}", "${%v:1:2}",
    "${%v^^}", "${%v[1]}", "\"${%v[*]}\"", "${#%v[@]}", "\"$*\"", "$((1 + 2))", "$(echo %w)", "\"$(echo %w %w)\"", "`echo %t`", "$(pwd)", "\"$PWD\"",
    "$(p inner)", "\"$(%f %t)\"", "$(/usr/bin/basename a/b)", "$(< ~/one.txt)", "'*.txt'",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "%a", "%a", "%a", "%a", "%a", "%a", "%a%a", "\"$@\"", "$@", "$*", "\"${@:2}\"", "\"${%v[@]}\"", "${%v[@]}", "\"<${%v[@]}>\"", "{a,b}%t", "{1..3}", "*.txt",
    "*/t*.txt", "a\\ b", "\"${!%v[@]}\"",
];

// What only zsh has. A third of the picks for zsh come from these.

#[rustfmt::skip]
const ZSH_STATEMENTS: &[&str] = &[
    "TRAPEXIT() { %c; }", "zshexit() { %c; }", "chpwd() { p moved %w; }; cd a; %l", "h() { q %w; }; chpwd_functions=(h); cd b",
    "h() { q %w; }; zshexit_functions+=(h)", "TRAPZERR() { p failed %w; }; %l", "repeat 2 %c", "repeat 2 cd ..", "%F; %l; %f %w",
    "g() { emulate -L zsh; setopt globdots; %l; }; g; p *", "g() { trap %q EXIT; %l; }; g; %l", "g() { p $0; }; g", "/bin/zsh -fc %q zero %w",
    "print -r -- %q | /bin/zsh -f", "echo 'p one\\nq two' | /bin/bash", "echo %q >/dev/null | /bin/bash", "echo %q | /bin/bash <<< %q",
    "command_not_found_handler() { p \"$@\"; }; absent %w", "%l; %l", "%l\n%l", "( %l )", "eval %q",
];

#[rustfmt::skip]
const ZSH_SIMPLE: &[&str] = &[
    "setopt globdots", "setopt NULL_GLOB", "setopt extended_glob", "setopt sh_word_split", "setopt ksh_arrays", "unsetopt glob", "set -o globdots",
    "setopt no_unset", "setopt err_exit", "setopt auto_pushd", "emulate sh", "emulate zsh", "chdir a", "cd +1", "cdpath=(~/a)", "path=(~/a $path)",
    "set -A %v %w %w", "print %w", "print -l %w %w", "print -rn -- %w", "print -v %v %w", "integer %v=1+1", "read -A %v <<< %w", "unfunction %f",
    "noglob p %w", "nocorrect q %w", "=p %w", "command cd a", "argv=(%w %w)", ": ${%v::=%t}", "%v=a/b.c/d.e", "%v=(%w %w)", "%v=%a", "%c", "%c", "%c",
];

#[rustfmt::skip]
const ZSH_VALUES: &[&str] = &[
    "$%v:h", "\"$%v:t\"", "$%v:r%t", "${%v:e}", "${%v:h:t}", "\"${%v:u}\"", "$%v:a", "${%v:A:h}", "$%v:s/a/b/", "$%v:%t", "$1:h", "$%v[1]", "\"$%v[-1]\"",
    "${%v[1,2]}", "${%v[2]}", "$#%v", "$=%v", "${=%v}", "$~%v", "$^%v", "$+%v", "${(U)%v}", "${%v:#a}", "${${%v}:h}", "${%v:1}", "$%v", "$(print %w)",
    "\"$(echo 'a\\tb')\"", "a/b.c",
];

const ZSH_WORDS: &[&str] = &[
    "%a",
    "%a",
    "%a",
    "%a",
    "%a",
    "*",
    "*(N)",
    "*(.)",
    "**/*.txt",
    "^one.txt",
    "*.txt~one*",
    "{1..$#}",
    "$%v{a,b}",
    "=q",
];

/// A program for bash, or with `is_zsh` one that also has zsh's own forms.
pub fn program(seed: u64, is_zsh: bool) -> String {
    let random = fastrand::Rng::with_seed(seed);
    let mut generator = Generator { random, is_zsh, depth: 0, rank: 3, counters: 0 };
    let start = generator.pick(&[
        "",
        "x=a y='b c' z=; set -- one 'two three'\n",
        "x=a; unset y z; set --\n",
        "export x=a y=b z=c; set -- a\n",
    ]);
    let program = generator.fill(&format!("{start}%l\n%l\n%l\np \"$x\" \"$y\" \"$z\" \"$@\""));
    // zsh would refuse the whole text.
    if is_zsh { program.replace(";;&", ";;") } else { program }
}

struct Generator {
    random: fastrand::Rng,
    is_zsh: bool,
    depth: usize,
    /// Only functions and scripts below this rank may be called.
    rank: usize,
    counters: usize,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_of(&mut self, templates: &[&'static str]) -> String {
        let template = self.pick(templates);
        self.fill(template)
    }

    fn in_dialect(&mut self, common: &[&'static str], for_zsh: &[&'static str]) -> String {
        let takes_zsh = self.is_zsh && self.random.usize(..3) == 0;
        self.one_of(if takes_zsh { for_zsh } else { common })
    }

    fn list(&mut self) -> String {
        self.depth += 1;
        let is_simple = self.random.usize(..4) < self.depth;
        let list = match is_simple {
            true => self.in_dialect(SIMPLE, ZSH_SIMPLE),
            false => self.in_dialect(STATEMENTS, ZSH_STATEMENTS),
        };
        self.depth -= 1;
        list
    }

    /// A rank below the present one, and a body that calls only what is below that.
    fn ranked_body(&mut self) -> (usize, String) {
        let outer = self.rank;
        self.rank = self.random.usize(..outer.max(1));
        let ranked = (self.rank, self.fill("%l; %l"));
        self.rank = outer;
        ranked
    }

    fn callable(&mut self) -> Option<usize> {
        (self.rank > 0).then(|| self.random.usize(..self.rank))
    }

    fn fill(&mut self, template: &str) -> String {
        let (mut text, mut chars, mut counter) = (String::new(), template.chars(), 0);
        while let Some(c) = chars.next() {
            if c != '%' {
                text.push(c);
                continue;
            }
            text += &match chars.next().unwrap() {
                'l' => self.list(),
                'c' => self.one_of(COMMANDS),
                'w' => self.in_dialect(WORDS, ZSH_WORDS),
                'a' => self.in_dialect(VALUES, ZSH_VALUES),
                't' => self.one_of(TEXTS),
                'v' => self.one_of(&["x", "y", "z"]),
                'q' => quote(&self.fill("%l; %l")).into_owned(),
                'f' => self.callable().map_or("q".into(), |rank| format!("f{rank}")),
                'F' => {
                    let (rank, body) = self.ranked_body();
                    format!("f{rank}() {{ {body}; }}")
                }
                's' => self.callable().map_or(":".into(), |rank| {
                    self.one_of(&[". \"$M/s#\" %w", "/bin/bash \"$M/s#\" %w"]).replacen(
                        '#',
                        &rank.to_string(),
                        1,
                    )
                }),
                'S' => {
                    let (rank, body) = self.ranked_body();
                    format!(
                        "echo {} {} \"$M/s{rank}\"; {}",
                        quote(&body),
                        self.pick(&[">", ">>"]),
                        self.fill("%s")
                    )
                }
                'n' => {
                    self.counters += 1;
                    counter = self.counters;
                    format!("n{counter}")
                }
                'N' => format!("n{counter}"),
                other => other.into(),
            };
        }
        text
    }
}
