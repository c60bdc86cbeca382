//! Remembers what a package's specification declares, for its body, which may be in another file.

use fieldline_model::Name;
use rustc_hash::FxHashMap;

use crate::{
    ast::{Flow, PackagePart, Parsed, Stmt},
    names,
};

#[derive(Default)]
pub struct Packages {
    /// The text of each package's variables and cursors.
    declarations: FxHashMap<Name, String>,
    /// The specification being read, and how many blocks are open in it.
    current: Option<(Name, usize)>,
}

impl Packages {
    /// Takes note of each statement of a script, in order.
    pub fn observe(&mut self, parsed: &Parsed) {
        match (&parsed.stmt, &mut self.current) {
            (Stmt::Flow(Flow::Routine(routine)), _)
                if routine.package == Some(PackagePart::Specification) =>
            {
                let name = names::key(routine.name.last());
                self.declarations.insert(name.clone(), String::new());
                self.current = Some((name, 1));
            }
            (Stmt::Flow(Flow::Routine(_) | Flow::Block | Flow::Branch), Some((_, open))) => {
                *open += 1
            }
            (Stmt::Flow(Flow::Close | Flow::Dissolve), Some((_, 1))) => self.current = None,
            (Stmt::Flow(Flow::Close | Flow::Dissolve), Some((_, open))) => *open -= 1,
            (Stmt::Declare { .. } | Stmt::Cursor { .. }, Some((name, 1))) => {
                let text = self.declarations.entry(name.clone()).or_default();
                text.extend([parsed.source.slice(parsed.span), ";\n"]);
            }
            _ => {}
        }
    }

    pub fn declarations(&self, package: &str) -> Option<&str> {
        names::get(&self.declarations, package).map(String::as_str)
    }

    pub fn extend(&mut self, other: Packages) {
        self.declarations.extend(other.declarations);
    }
}
