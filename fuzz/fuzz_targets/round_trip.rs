//! Any argv, quoted in any of the shell's ways, scans back to itself.

#![no_main]

use cmdscan::{Context, quote, scan};

fn quoted(word: &str) -> String {
    let escaped = |special: &dyn Fn(char) -> bool| {
        word.chars()
            .flat_map(|c| special(c).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    match word.len() % 4 {
        0 => format!("'{}'", word.replace('\'', r"'\''")),
        1 => format!("\"{}\"", escaped(&|c| "$`\"\\".contains(c))),
        2 if !word.contains('\n') => escaped(&|_| true),
        _ => quote(word).into_owned(),
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let argv: Vec<_> = ["ls"].into_iter().chain(text.split('\0')).collect();
    let line = argv.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    for (source, place) in [
        (line.clone(), 0),
        (format!("sh -c {}", quote(&line)), 1),
        (format!("set -- {line}; \"$@\""), 1),
    ] {
        let scan = scan(&source, &Context::text_only());
        let found: Vec<_> =
            scan.commands()[place].argv().iter().map(|word| word.known().unwrap()).collect();
        assert_eq!(found, argv, "{source}");
        assert!(scan.gaps().is_empty() && scan.commands().len() == place + 1, "{source}");
    }
});
