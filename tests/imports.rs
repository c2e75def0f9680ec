//! Imports point one way, as `docs/architecture.md` has them.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top down.
const LAYERS: &str = "hook policy json query classes eval scan programs fs call syntax world \
    registry options word answer platform secrets text names span stack";
const PROGRAMS: &str = "gh git wrappers tools tasks inline";

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some() => vec![path],
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// Whether `code` has `parent::module`, or `parent::{…, module}`.
fn imports(code: &str, parent: &str, module: &str) -> bool {
    code.split(&format!("{parent}::")).skip(1).any(|rest| {
        let list = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let mut names =
            list.map_or(rest, |(list, _)| list).split(|c: char| !c.is_alphanumeric() && c != '_');
        if list.is_some() { names.any(|name| name == module) } else { names.next() == Some(module) }
    })
}

#[test]
fn no_layer_imports_one_above_it() {
    let mut upward = Vec::new();
    for (directory, parent, layers) in
        [("src", "crate", LAYERS), ("src/programs", "programs", PROGRAMS)]
    {
        let layers: Vec<_> = layers.split_ascii_whitespace().collect();
        for (depth, layer) in layers.iter().enumerate() {
            for file in sources(Path::new(env!("CARGO_MANIFEST_DIR")).join(directory).join(layer)) {
                let text = fs::read_to_string(&file).unwrap();
                let lines = text.lines().take_while(|line| *line != "mod tests {");
                let code: String = lines.filter(|line| !line.trim().starts_with("//")).collect();
                let above = layers[..depth].iter().filter(|above| imports(&code, parent, above));
                upward.extend(above.map(|above| format!("{} imports {above}", file.display())));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
