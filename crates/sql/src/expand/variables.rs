//! Substitutes client variables: Hive's `${x}`, SQL*Plus's `&x`, psql's `:x` and sqlcmd's `$(x)`.
//!
//! A value comes from the caller, until the script sets its own. A name without one stays as it is.

use std::{collections::BTreeMap, sync::Arc};

use fieldline_model::{Name, Span};
use rustc_hash::FxHashMap;

use crate::{
    MAX_SCRIPT_BYTES,
    lex::{Keyword, Kind, Token, is_name_byte},
    names,
    source::{Rewrite, Source},
};

/// A longer value is not substituted, so that variables made of each other cannot explode.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// The text with its known variables filled in; none if it has none.
pub fn substitute(source: &Arc<Source>, given: &BTreeMap<String, String>) -> Option<Arc<Source>> {
    let text = source.text.as_str();
    let has_marks = memchr::memchr3(b'$', b'&', b':', text.as_bytes()).is_some();
    if !has_marks && (given.is_empty() || !text.contains('{')) {
        return None;
    }
    let given = given.iter().map(|(name, value)| (key(name), value.clone()));
    let mut values = Values {
        known: given.collect(),
        sqlplus: source.rules.sqlplus,
        psql: source.rules.psql_variables,
    };
    let (mut rewrite, mut copied) = (Rewrite::default(), 0);
    let mut starts_statement = true;
    for (at, token) in source.tokens.iter().enumerate() {
        if token.kind == Kind::Command {
            values.define(source.slice(token.span));
        } else if starts_statement && token.keyword == Keyword::SET && source.rules.any_vendor {
            let end =
                source.tokens[at..].iter().take(8).find(|it| it.ends_statement()).unwrap_or(token);
            values.define(source.slice(Span { end: end.span.start, ..token.span }));
        }
        starts_statement = token.ends_statement();
        if values.known.is_empty()
            || token.kind == Kind::Command
            || rewrite.bytes() > MAX_SCRIPT_BYTES
        {
            continue;
        }
        let span = reach(&source.tokens, at, values.psql);
        let start = (span.start as usize).max(copied);
        let is_code = token.kind != Kind::String;
        for (range, value) in values.found_in(text, start..span.end as usize, is_code) {
            rewrite.copy(&text[copied..range.start], copied as u32);
            rewrite.replace(&value, Span { start: range.start as u32, end: range.end as u32 });
            copied = range.end;
        }
    }
    (copied > 0).then(|| {
        rewrite.copy(&text[copied..], copied as u32);
        rewrite.finish(source.rules, Some(source.clone()))
    })
}

/// The text in which a variable that starts in this token can lie.
fn reach(tokens: &[Token], at: usize, psql: bool) -> Span {
    let token = &tokens[at];
    match tokens.get(at + 1) {
        Some(next) if psql && token.kind == Kind::Colon && token.touches(next) => {
            Span { end: next.span.end, ..token.span }
        }
        _ if token.kind == Kind::DoubleColon => Span { start: token.span.end, ..token.span },
        _ => token.span,
    }
}

/// Hive's namespaces and letter case do not tell variables apart.
fn key(name: &str) -> Name {
    let name = name.trim();
    let bare = ["hivevar:", "hiveconf:", "spark:"].iter().find_map(|it| name.strip_prefix(it));
    names::key(bare.unwrap_or(name))
}

struct Values {
    known: FxHashMap<Name, String>,
    sqlplus: bool,
    psql: bool,
}

impl Values {
    /// Learns from `SET a=b`, `DEFINE a = b`, `\set a b` and `:setvar a b`.
    fn define(&mut self, command: &str) {
        let Some((verb, rest)) = command.split_once(char::is_whitespace) else { return };
        let (verb, rest) = (verb.to_ascii_lowercase(), rest.trim().trim_end_matches(';'));
        let definition = match verb.as_str() {
            "set" | "define" | "def" => rest.split_once('='),
            "\\set" | ":setvar" => rest.split_once(char::is_whitespace),
            _ => None,
        };
        let Some((name, value)) = definition else { return };
        let mut value = value.trim();
        // Hive keeps the quotes as part of the value; the other clients drop them.
        if verb != "set"
            && value.len() > 1
            && value.starts_with(['\'', '"'])
            && value.ends_with(&value[..1])
        {
            value = &value[1..value.len() - 1];
        }
        let (mut filled, mut copied) = (String::new(), 0);
        for (range, inner) in self.found_in(value, 0..value.len(), true) {
            filled.extend([&value[copied..range.start], &inner]);
            copied = range.end;
            if filled.len() > MAX_VALUE_BYTES {
                break;
            }
        }
        if filled.len() > MAX_VALUE_BYTES {
            self.known.remove(&key(name));
            return;
        }
        filled.push_str(&value[copied..]);
        self.known.insert(key(name), filled);
    }

    /// Each variable with a known value that starts in `range` of `text`.
    fn found_in<'a>(
        &'a self,
        text: &'a str,
        range: std::ops::Range<usize>,
        is_code: bool,
    ) -> impl Iterator<Item = (std::ops::Range<usize>, String)> + 'a {
        let mut at = range.start;
        std::iter::from_fn(move || {
            while at < range.end {
                let start = at;
                at += 1;
                if matches!(text.as_bytes()[start], b'$' | b'&' | b':' | b'{' | b'#')
                    && let Some((length, value)) = self.value_at(&text[start..], is_code)
                {
                    at = start + length;
                    return Some((start..at, value));
                }
            }
            None
        })
    }

    /// The length and value of the variable that `text` starts with.
    fn value_at(&self, text: &str, is_code: bool) -> Option<(usize, String)> {
        let value = |name: &str| self.known.get(&key(name)).cloned();
        let enclosed = |open: usize, close: u8| {
            let length = text.as_bytes()[open..].iter().take(256).position(|it| *it == close)?;
            Some((open + length + 1, value(&text[open..open + length])?))
        };
        let bare = |open: usize| {
            let end =
                open + text.as_bytes()[open..].iter().take_while(|it| is_name_byte(**it)).count();
            Some((end, value(&text[open..end])?))
        };
        match text.as_bytes() {
            [b'$' | b'#', b'{', ..] => enclosed(2, b'}'),
            [b'$', b'(', ..] => enclosed(2, b')'),
            [b'$', ..] if is_code => bare(1),
            [b'{', ..] if is_code => enclosed(1, b'}'),
            [b'&', second, ..] if self.sqlplus => {
                let (end, value) = bare(1 + usize::from(*second == b'&'))?;
                Some((end + usize::from(text[end..].starts_with('.')), value))
            }
            [b':', quote @ (b'\'' | b'"'), ..] if self.psql && is_code => {
                let (end, value) = enclosed(2, *quote)?;
                let quote = char::from(*quote).to_string();
                Some((end, format!("{quote}{}{quote}", value.replace(&quote, &quote.repeat(2)))))
            }
            [b':', ..] if self.psql && is_code => bare(1),
            _ => None,
        }
    }
}
