//! Compares and indexes names without regard to letter case.

use std::sync::Arc;

use fieldline_model::Name;
use rustc_hash::FxHashMap;
use smol_str::StrExt;

/// The same as [`Name::new`], without its search for runs of whitespace.
pub fn new(text: &str) -> Name {
    if text.len() <= 23 { Name::new_inline(text) } else { Arc::<str>::from(text).into() }
}

/// The spelling under which a name is filed.
pub fn key(name: &str) -> Name {
    if has_upper_case(name) { name.to_ascii_lowercase_smolstr() } else { new(name) }
}

/// Looks in a map whose keys were made by [`key`].
pub fn get<'m, T>(map: &'m FxHashMap<Name, T>, name: &str) -> Option<&'m T> {
    match map.is_empty() {
        true => None,
        false if has_upper_case(name) => map.get(&key(name)),
        false => map.get(name),
    }
}

fn has_upper_case(name: &str) -> bool {
    name.bytes().fold(false, |found, byte| found | byte.is_ascii_uppercase())
}

pub fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
}

pub fn last_part(name: &str) -> &str {
    // A dot inside a placeholder separates nothing.
    let mut depth = 0;
    let separates = |byte: u8| {
        depth += i32::from(byte == b'}') - i32::from(byte == b'{');
        byte == b'.' && depth <= 0
    };
    name.bytes().rposition(separates).map_or(name, |dot| &name[dot + 1..])
}

/// Whether `short` is `long`, or its last parts.
pub fn ends_with(long: &str, short: &str) -> bool {
    let Some(start) = long.len().checked_sub(short.len()) else { return false };
    let long = long.as_bytes();
    long[start..].eq_ignore_ascii_case(short.as_bytes()) && (start == 0 || long[start - 1] == b'.')
}

/// The positions of names in a list.
#[derive(Clone, Debug, Default)]
pub struct NameIndex {
    last: FxHashMap<Name, u32>,
    /// For each position, the one before it with the same name.
    earlier: Vec<Option<u32>>,
}

impl NameIndex {
    pub fn push(&mut self, name: &str) {
        let position = self.earlier.len() as u32;
        self.earlier.push(self.last.insert(key(name), position));
    }

    pub fn len(&self) -> usize {
        self.earlier.len()
    }

    /// The positions of a name in any letter case, last first.
    pub fn positions(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        let last = get(&self.last, name).copied();
        std::iter::successors(last, |at| self.earlier[*at as usize]).map(|at| at as usize)
    }
}

impl<'a> FromIterator<&'a Name> for NameIndex {
    fn from_iter<T: IntoIterator<Item = &'a Name>>(names: T) -> Self {
        let mut index = NameIndex::default();
        names.into_iter().for_each(|name| index.push(name));
        index
    }
}
