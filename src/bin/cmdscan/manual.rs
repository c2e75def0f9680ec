//! `cmdscan man`: one page that has every subcommand.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

const FILES_AND_ENVIRONMENT: &str = r".SH FILES
.TP
~/.config/cmdscan/policy.toml
Your own rules, for every project.
.TP
\&.cmdscan.toml
A project's rules.
.TP
~/.local/state/cmdscan
The log.
.SH ENVIRONMENT
.TP
CMDSCAN_LOG
Set it to off in the agent's environment, and nothing is logged.
.TP
XDG_CONFIG_HOME, XDG_STATE_HOME
If set, they take the place of ~/.config and ~/.local/state.
";

pub fn render(cli: Command, page: &mut Vec<u8>) -> io::Result<()> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let man = Man::new(cli.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    cli.get_subcommands().try_for_each(|command| render_subcommand(command, page))?;
    page.write_all(FILES_AND_ENVIRONMENT.as_bytes())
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
