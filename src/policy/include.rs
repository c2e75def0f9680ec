//! Following a policy's `include`. Each included file is a layer with the origin of the first.

use std::path::{Path, PathBuf};

use super::PolicyError;
use super::layer::{Layer, MAX_BYTES};
use crate::world::Context;

/// With [`MAX_BYTES`] for all of them together, this keeps a stranger's files from running out
/// the hook's time.
const MAX_INCLUDES: usize = 100;
const PAST_LIMITS: &str = "a policy can have at most 100 includes, and 1 MiB in all";

/// Policy files that have loaded, and the first error. One broken file does not drop the others.
#[derive(Default)]
pub(super) struct Loaded {
    /// Each file comes before those that it includes.
    pub layers: Vec<Layer>,
    pub error: Option<PolicyError>,
}

/// The walk from one file through all that it includes.
struct Walk<'a> {
    loaded: &'a mut Loaded,
    project: &'a Path,
    context: &'a Context,
    /// The real paths of the files that lead to the present one.
    chain: Vec<PathBuf>,
    /// The real paths of all included files so far. One that is included twice is loaded once.
    seen: Vec<PathBuf>,
    includes: usize,
    bytes: usize,
}

impl Loaded {
    /// Adds a file and all that it includes. `$PROJECT` in those stands for `project`.
    pub fn add(&mut self, file: Result<Layer, PolicyError>, project: &Path, context: &Context) {
        match file {
            Err(error) => _ = self.error.get_or_insert(error),
            Ok(layer) if layer.includes.is_empty() => self.layers.push(layer),
            Ok(layer) => {
                let (chain, seen) = (vec![context.real_path(&layer.file)], Vec::new());
                let bytes = layer.text().len();
                Walk { loaded: self, project, context, chain, seen, includes: 0, bytes }
                    .visit(layer);
            }
        }
    }
}

impl Walk<'_> {
    fn visit(&mut self, layer: Layer) {
        let (place, names) = (self.loaded.layers.len(), layer.includes.clone());
        self.loaded.layers.push(layer);
        for name in names.iter().take(MAX_INCLUDES + 1) {
            if let Err(error) = self.include(place, name) {
                self.loaded.error.get_or_insert(error.of_include());
            }
        }
    }

    /// Loads the file `name`, which the layer at `place` includes.
    fn include(&mut self, place: usize, name: &str) -> Result<(), PolicyError> {
        let from = &self.loaded.layers[place];
        let file = from.locate(name, self.context);
        let refuse = |why: &str| {
            let message = format!("cannot include {}: {why}", file.display());
            PolicyError::new(&from.file, Some(from.line(from.includes_at)), message)
        };
        self.includes += 1;
        if self.includes > MAX_INCLUDES || self.bytes > MAX_BYTES {
            return Err(refuse(PAST_LIMITS));
        }
        let real = self.context.real_path(&file);
        if let Some(start) = self.chain.iter().position(|earlier| *earlier == real) {
            let files = self.chain[start..].iter().chain([&real]).map(|it| it.to_string_lossy());
            let files = Vec::from_iter(files).join(" -> ");
            return Err(refuse(&format!("it makes a loop: {files}")));
        }
        if self.seen.contains(&real) {
            return Ok(());
        }
        self.seen.push(real.clone());
        let layer = Layer::load(&file, from.origin, self.project, self.context);
        // How much of a broken file was read is not known, so it counts as a quarter of the limit.
        let layer = layer.inspect_err(|_| self.bytes += MAX_BYTES / 4)?;
        let mut layer = layer.ok_or_else(|| refuse("there is no such file"))?;
        layer.is_included = true;
        self.bytes += layer.text().len();
        if self.bytes > MAX_BYTES {
            return Err(refuse(PAST_LIMITS));
        }
        self.chain.push(real);
        self.visit(layer);
        self.chain.pop();
        Ok(())
    }
}
