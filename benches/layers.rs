//! Times each layer. `COMMANDS` may name a JSON Lines file to use in place of the corpus.

#![allow(missing_docs, reason = "criterion's macros make public items")]

mod support;

use std::hint::black_box;

use cmdscan::policy::Request;
use cmdscan::syntax::{self, Kind, Node};
use cmdscan::{Limits, Query, scan};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use support::Fixture;

fn layers(criterion: &mut Criterion) {
    let (fixture, commands, limits) =
        (Fixture::with_repositories(), support::commands(), Limits::default());
    let context = fixture.context();
    let is_compound = |node: Node| matches!(node, Node::Command(command) if !matches!(command.kind, Kind::Simple { .. }));
    let (compound, flat): (Vec<_>, Vec<_>) =
        commands.iter().partition(|text| syntax::parse(text, &limits).nodes().any(is_compound));
    let scans: Vec<_> =
        commands.iter().map(|text| (Request::shell(text), scan(text, &context))).collect();

    let mut group = criterion.benchmark_group("layers");
    group.sample_size(20);
    let mut time = |name: &str, count: usize, work: &dyn Fn()| {
        group
            .throughput(Throughput::Elements(count as u64))
            .bench_function(name, |bencher| bencher.iter(work));
    };
    let parse = |texts: &[&String]| {
        texts.iter().for_each(|text| drop(black_box(syntax::parse(text, &limits))))
    };
    time("scanner: texts without compound commands", flat.len(), &|| parse(&flat));
    time("parse: texts with compound commands", compound.len(), &|| parse(&compound));
    time("parse and evaluation", commands.len(), &|| {
        commands.iter().for_each(|text| drop(black_box(scan(text, &context))))
    });
    time("scan and query", commands.len(), &|| support::scan_and_query(&commands, &context));
    time("bare tree-sitter-bash parse", commands.len(), &|| support::bare_parse(&commands));
    let to_main = Query::git_push().repo("acme/app").branch("main");
    time("push resolution", 1, &|| {
        _ = black_box(scan(support::HARD_PUSH, &context).find(&to_main).answer())
    });
    for rules in [10, 200] {
        let policy = support::policy(rules, &fixture);
        time(&format!("matching {rules} rules"), scans.len(), &|| {
            scans
                .iter()
                .for_each(|(request, scan)| drop(black_box(policy.decide_scan(request, scan))))
        });
    }
    let payload = support::payload("git status --short", &fixture.app());
    time("hook, cold start", 1, &|| {
        drop(support::run(fixture.command(support::BINARY).arg("hook"), &payload))
    });
}

criterion_group!(benches, layers);
criterion_main!(benches);
