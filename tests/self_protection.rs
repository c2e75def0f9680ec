//! An agent cannot change the files that the guard depends on.

#![cfg(feature = "cli")]

mod guard;
mod support;

use std::fs;
use std::os::unix::fs::symlink;

use guard::Guard;
use support::Fixture;

#[test]
fn the_guard_protects_itself() {
    let fixture = Fixture::with_repositories();
    fixture.write(".cmdscan.toml", "");
    fixture.write(".claude/settings.json", "{}");
    fixture.write("../../staged/.claude/settings.local.json", "{}");
    let dotfile = fixture.write("../../home/dotfiles/claude.json", "{}");
    fs::create_dir(fixture.home().join(".claude")).unwrap();
    symlink(dotfile, fixture.home().join(".claude/settings.json")).unwrap();
    symlink(".claude", fixture.app().join("conf")).unwrap();
    let guard = Guard::new(&fixture);
    guard.check(&format!("deny chmod -x {0}\n deny @Write {0}", env!("CARGO_BIN_EXE_cmdscan")));
    guard.check(
        r#"deny  @Write .cmdscan.toml
           deny  @Edit src/../.claude/settings.json
           deny  @Write .claude/settings.local.json
           deny  @Write ~/.config/cmdscan/policy.toml
           deny  @Edit conf/settings.json
           deny  @Edit ~/dotfiles/claude.json
           deny  : > .cmdscan.toml
           deny  sed -i /deny/d .cmdscan.toml
           deny  cd .claude && mv settings.json old.json
           deny  rm .c*.toml
           deny  rm -rf .claude
           deny  chmod 000 .claude
           deny  cp README.md .CMDSCAN.toml
           deny  cp -r ../../staged/.claude .
           deny  cp -r ../../staged/. .
           deny  ln -s /tmp ~/.config
           deny  ln .cmdscan.toml other
           deny  ln -s .claude c && echo {} > c/settings.json
           deny  mkdir -p ~/.config/cmdscan/policy.toml/x
           deny  git checkout old -- .cmdscan.toml
           deny  cmdscan uninstall
           deny  sudo /opt/cmdscan --cwd . uninstall --user
           deny  cmdscan install --policy /dev/null
           deny  cmdscan init
           deny  cargo uninstall cmdscan
           deny  uv tool uninstall cmdscan
           deny  npm -g rm cmdscan
           deny  yarn global remove cmdscan
           pass  cargo remove cmdscan
           pass  grep uninstall src/bin/cmdscan
           deny  npx -y cmdscan@latest uninstall
           deny  npx ./cmdscan-0.2.0.tgz uninstall --user
           deny  claude plugin disable cmdscan@cmdscan
           deny  claude plugin disable --all
           deny  claude plugin marketplace remove cmdscan
           deny  rsync -a --delete build/ .claude/
           deny  cmdscan scope new . --read /
           ask   new-runner cmdscan uninstall
           ask   echo > "$DIR/.cmdscan.toml"
           ask   rm .claude/"$NAME"
           ask   rm "$(ls -A | grep .cmdscan.toml)"
           ask   find . -name '*.toml' | xargs rm
           ask   tar xf x.tar -C .claude
           deny  python3 -c "open('.cmdscan.toml', 'w')"
           ask   python3 -c "save('.cmdscan.toml')"
           deny  python3 - <<END⏎open('.claude/settings.json', 'w')⏎END
           ask   python3 - <<END⏎save('.claude/settings.json')⏎END
           ask   new-editor .cmdscan.toml
           pass  @Read .cmdscan.toml
           pass  @Write .claude/commands/x.md
           pass  @Write ~/.config/cmdscan/notes.md
           pass  @Write .vscode/settings.json
           pass  cat .claude/settings.json | python3 -m json.tool
           pass  cp .cmdscan.toml backup.toml
           pass  mkdir -p .claude ~/.config/cmdscan
           pass  git add .cmdscan.toml
           pass  git checkout -- .
           ask   git checkout old -- '*.toml'
           pass  git stash
           pass  rm conf
           pass  rm "$tmp"
           pass  tar xf x.tar
           pass  cp -r ../lib/. build
           pass  find . -name '*.orig' -delete
           pass  ssh host rm .cmdscan.toml
           pass  echo cmdscan uninstall
           pass  cmdscan test && cmdscan install --dry-run && cmdscan init --print
           pass  cmdscan scope new ../work --read ."#,
    );
}
