use super::*;

/// The tree as nested brackets, with each simple command as its words.
fn outline(source: &str) -> String {
    let tree = parse(source, &Limits::default());
    let shown: Vec<_> = tree.list.nodes().map(show).collect();
    shown.join("; ") + if tree.errors.is_empty() { "" } else { " ERROR" }
}

fn show(node: Node) -> String {
    let children =
        |separator| node.children().into_iter().map(show).collect::<Vec<_>>().join(separator);
    match node {
        Node::Statement(statement) => children(" ") + if statement.background { " &" } else { "" },
        Node::Pipeline(pipeline) => {
            let connector = pipeline
                .connector
                .map_or("", |connector| if connector == Connector::And { "&& " } else { "|| " });
            let stages = if pipeline.stages.len() > 1 {
                format!("[{}]", children(" | "))
            } else {
                children("")
            };
            format!("{connector}{}{stages}", if pipeline.negated { "! " } else { "" })
        }
        Node::Command(Command { kind: Kind::Simple { .. }, .. }) => children(" "),
        Node::Command(command) => {
            let name: String = format!("{:?}", command.kind)
                .chars()
                .take_while(char::is_ascii_alphabetic)
                .collect();
            format!("{name}({})", children(", "))
        }
        Node::Redirect(_) => format!("<{}>", children("")),
        Node::Word(word) => {
            word.unquoted().map_or_else(|| format!("«{}»", children(",")), String::from)
        }
        Node::Substitution(_) => format!("${}", children("; ")),
    }
}

#[test]
fn structure() {
    for (source, expected) in [
        ("a | b && ! c | d || e & f", "[a | b] && ! [c | d] || e &; f"),
        ("a | b | c\nd 2>&1 x | e", "[a | b | c]; [d x <1> | e]"),
        ("if a; then b; elif c; then d; else e; fi >f", "If(a, b, c, d, e, <f>)"),
        ("while a; do if b; then (c) fi done | d", "[While(a, If(b, Subshell(c))) | d]"),
        ("for i do a; done; for j in x y; { b; }", "For(i, a); For(j, x, y, b)"),
        ("for ((;;)) do a; done", "ArithmeticFor(;;, a)"),
        ("case x in (a|b) c;& d) ;; e) f\nesac; g", "Case(x, a, b, c, d, e, f); g"),
        ("case x in esac && a", "Case(x) && a"),
        (
            "f() { a; }; function g\n(b); h() [[ x ]]",
            "Function(Group(a)); Function(Subshell(b)); Function(Test(x))",
        ),
        ("coproc n { a; }; coproc b c; time; ! ! d", "Coproc(Group(a)); Coproc(b c); ; d"),
        ("((a)); ((b); c)", "Arithmetic(a); Subshell(Subshell(b), c)"),
        ("a <<A <<-'B'; b\n1 $(c)\nA\n\t$(d)\n\tB\ne", "a <«$c»> <$(d)\n>; b; e"),
        ("a $(b <<E\nx\nE) c", "a «$b <x\n>» c"),
        ("a <<E\nx\\\nE\nE\nb", "a <xE\n>; b"),
        ("a `b \\`c\\`` <(d) =(e) ${ f; }", "a «$b «$c»» «$d» «$e» «$f»"),
        ("a \"${x:-'$(b)'}\" \"${x#'$(c)'}\" ${(f)$(d)}", "a ««$b»» «$(c)» ««$d»»"),
        ("[[ a =~ (b c|d) && $(e) < f ]]", "Test(a, =~, (b c|d), &&, «$e», <, f)"),
        ("ls *(.) !(a|b); i\\\nf a; then b &\\\n& c; fi", "ls *(.) !(a|b); If(a, b && c)"),
        ("a | b | c && d | e | f || g", "[a | b | c] && [d | e | f] || g"),
        ("a && b <<E | c && (d) >f | e\nx\nE", "a && [b <x\n> | c] && [Subshell(d, <f>) | e]"),
        (
            "x[$(a)]=$() `b` ${y:-$(c | d)} >$(e) $(f; g &)",
            "«$a» «$» «$b» ««$[c | d]»» «$f; g &» <«$e»>",
        ),
        ("a $(b $(c) && case x in y) d;; esac)", "a «$b «$c» && Case(x, y, d)»"),
        ("a $(b; fi) && c", "Invalid(a «$Invalid(b)», c) ERROR"),
        ("a `fi` && b", "a «$Invalid()» && b"),
        ("if a <<E\nx\nE", "Invalid(a <x\n>) ERROR"),
        ("until a;; b; do c; done", "Invalid(a, b, c) ERROR"),
        ("a; fi; b", "a; Invalid(); b ERROR"),
        ("if a; then b\nc", "Invalid(a, b, c) ERROR"),
        ("a; b 'c", "a; b c ERROR"),
    ] {
        assert_eq!(outline(source), expected, "{source}");
    }
}

#[test]
fn long_pipelines_are_folded_and_joined_again() {
    let chain = |link: &str| vec![link; 50].join(" && ");
    assert_eq!(outline(&chain("a | (b | c) | d")), chain("[a | Subshell([b | c]) | d]"));
}

#[test]
fn a_missing_command_has_a_span_that_runs_forward() {
    for source in ["a && || b", "a |  ; b", "a; && b"] {
        assert!(
            parse(source, &Limits::default())
                .nodes()
                .all(|node| source.get(node.span().range()).is_some()),
            "{source}"
        );
    }
}

#[test]
fn words_are_split_without_expansion() {
    assert_eq!(split_words(r#"rm "a b" *.c $'\x41' ''"#).unwrap(), ["rm", "a b", "*.c", "A", ""]);
    for not_only_words in ["a; b", "a $b", "a 'b", "a > b"] {
        assert_eq!(split_words(not_only_words), None);
    }
}
