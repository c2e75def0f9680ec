//! `cmdscan query`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &cmdscan::Context) -> crate::Outcome {
    Err("not built yet".into())
}
