//! `cmdscan install`.

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &cmdscan::Context) -> crate::Outcome {
    Err("not built yet".into())
}

#[derive(clap::Args)]
pub struct UninstallArgs {}

pub fn undo(_: UninstallArgs, _: &cmdscan::Context) -> crate::Outcome {
    Err("not built yet".into())
}
