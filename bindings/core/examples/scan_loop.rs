//! The Rust side of `bindings/measure.py`: prints the least seconds that a round of scans takes.

use std::hint::black_box;
use std::time::Instant;

use cmdscan::{Context, Query};

fn main() -> std::io::Result<()> {
    let texts: Vec<String> = serde_json::from_reader(std::io::stdin().lock())?;
    let (context, query) = (Context::current()?, Query::git_push());
    let round = |_| {
        let start = Instant::now();
        for text in &texts {
            black_box(cmdscan::scan(text, &context).find(&query).answer());
        }
        start.elapsed()
    };
    println!("{}", (0..5).map(round).min().unwrap_or_default().as_secs_f64());
    Ok(())
}
