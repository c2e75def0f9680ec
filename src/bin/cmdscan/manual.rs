//! `cmdscan man`: one page that has every subcommand.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

pub fn render(cli: Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let man = Man::new(cli.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    cli.get_subcommands().try_for_each(|command| render_subcommand(command, page))
}

fn render_subcommand(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    if command.has_subcommands() {
        return command.get_subcommands().try_for_each(|inner| render_subcommand(inner, page));
    }
    let (man, mut part) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut part)?;
    man.render_description_section(&mut part)?;
    man.render_options_section(&mut part)?;
    man.render_extra_section(&mut part)?;
    writeln!(page, ".SH {}", command.get_bin_name().unwrap_or_default().to_uppercase())?;
    // What would be the sections of a page of its own are paragraphs here.
    for line in String::from_utf8_lossy(&part).lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    Ok(())
}
