//! Large inputs of every shape that could make a scan slow or deep.

/// A name, and a way to make about `bytes` of text in that shape.
pub struct Shape {
    pub name: &'static str,
    pub make: fn(bytes: usize) -> String,
}

fn repeated(head: &str, unit: &str, tail: &str, bytes: usize) -> String {
    format!("{head}{}{tail}", unit.repeat(bytes / unit.len()))
}

/// `unit` with each `#` as its number and each `^` as the one before, until there are `bytes`.
fn numbered(head: &str, unit: &str, tail: &str, bytes: usize) -> String {
    let mut text = String::from(head);
    let mut number = 0;
    while text.len() < bytes {
        number += 1;
        text +=
            &unit.replace('#', &format!("{number:06}")).replace('^', &format!("{:06}", number - 1));
    }
    text + &tail.replace('#', &format!("{number:06}"))
}

macro_rules! shapes {
    ($($name:literal: $how:ident($head:literal, $unit:literal, $tail:literal),)*) => {
        &[$(Shape { name: $name, make: |bytes| $how($head, $unit, $tail, bytes) }),*]
    };
}

pub const SHAPES: &[Shape] = shapes! {
    "quoted heredoc": repeated("cat <<'E'\n", "some text, with $(a) and `b` in it\n", "E\n"),
    "expanding heredoc": repeated("cat <<E\n", "some text, with $HOME and \\$x in it\n", "E\n"),
    "single-quoted string": repeated("echo '", "some text ", "'"),
    "double-quoted string": repeated("echo \"", "some \\\"text\\\" ", "\""),
    "chain": repeated("", "go build ./cmd/tool && ", "true"),
    "lines": repeated("", "grep -rn pattern src/\n", ""),
    "tiny commands": repeated("", "a;", ""),
    "pipeline": repeated("", "grep -v pattern | ", "cat"),
    "subshells in a pipeline": repeated("", "(grep -v pattern) | ", "cat"),
    "arguments": repeated("git add", " src/some/file.rs", ""),
    "removed operands": numbered("rm -rf", " d/f#", "; sh s.sh; git push -f"),
    "added operands": numbered("git add", " d/f#", " && git commit -m x && git push -f"),
    "touched operands": numbered("touch", " d/f#", " && cat d/* && git push -f"),
    "operands with a new mode": numbered("chmod +x", " d/f#", " && d/f# && git push -f"),
    "made directories": numbered("mkdir -p", " d/e#/f", " && cd d/e#/f && git push -f"),
    "copied operands": numbered("mkdir e; cp -r", " d/f#", " e && sh e/f# && git push -f"),
    "moved operands": numbered("mv", " d/f#", " src && tar c src && git push -f"),
    "linked operands": numbered("ln -s", " ../d/f#", " src && cat src/* && git push -f"),
    "operands moved to one name": numbered("mv", " d#/f", " src && cat src/* && git push -f"),
    "operands with holes": numbered("touch", " \"$D/f#\"", "; cd src && git push -f"),
    "removals in a loop": numbered("for f in", " d/f#", "; do rm \"$f\"; done; git push -f"),
    "substitutions": repeated("echo", " $(basename a/b)", ""),
    "variables": numbered("", "v#=value; ", "echo $v#"),
    "variables under set -e": numbered("set -e\n", "v#=a\n", ""),
    "arithmetic": numbered("", "v#=$((X)); ", ""),
    "branches": numbered("", "if test -f x; then v#=a; else v#=b; fi\n", ""),
    "branches in a function": numbered("f() {\n", "if test -f x; then v#=a; fi\n", "}; f"),
    "case arms": numbered("case $x in\n", "a#) echo #;;\n", "esac"),
    "writes and scripts": numbered("", "echo true > s#.sh; sh s#.sh\n", ""),
    "checkouts and pushes": numbered("", "git checkout -b b# && git push\n", ""),
    "git aliases": numbered("", "git config a.b #; git p; git missing#\n", ""),
    "directories": repeated("", "cd src; cd ..; ", ""),
    "wrappers": repeated("", "sudo env ", "true"),
    "unclosed $(": repeated("", "$(", ""),
    "unclosed ${": repeated("", "${", ""),
    "unclosed $((": repeated("", "$((", ""),
    "unclosed a=(": repeated("", "a=(", ""),
    "unclosed \"": repeated("\"", "a $b ", ""),
    "unclosed if": repeated("", "if ", ""),
    "stray closers": repeated("", "fi; ) ", ""),
    "nested evals": repeated("", "eval ", "true"),
    "brace doubling": repeated("echo ", "{a,b}", ""),
    "variable doubling": repeated("a=x; ", "a=$a$a; ", "echo $a"),
    "array doubling": repeated("a=(x); ", "a+=(\"${a[@]}\"); ", ""),
    "call doubling": numbered("f000000() { :; }; ", "f#() { f^; f^; }; ", "f#"),
    "recursive functions": numbered("", "f^() { f# a; f^ \"x$1\"; }; ", "f000000"),
    "recursive aliases": numbered("shopt -s expand_aliases\n", "alias a^='a#; a^; a000000'\n", "a000000"),
    "nested loops": repeated("", "for a in 1 2 3; do for b in 1 2 3; do while c; do d=$d$a; done; done; done\n", ""),
};
