//! Folds the expression behind dynamic SQL into the texts that it can have.

use super::Resolver;
use crate::{
    ast::{Call, Expr, Operator},
    lex::string_text,
};

/// One text that a string can have. What is known only at run time stands in it as a placeholder.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub sql: String,
    /// It has no such placeholder, and no alternative was left out.
    pub exact: bool,
}

/// Branches multiply the texts; past this many, the rest are left out and none is exact.
const MAX_TEXTS: usize = 8;
const MAX_TEXT_BYTES: usize = 1 << 20;
/// How a placeholder for a run-time value starts.
pub const HOLE: &str = "${:";

impl Text {
    fn exact(sql: impl Into<String>) -> Vec<Text> {
        vec![Text { sql: sql.into(), exact: true }]
    }

    fn hole(name: &str) -> Vec<Text> {
        vec![Text { sql: format!("{HOLE}{}}}", name.trim_start_matches(['@', ':'])), exact: false }]
    }
}

impl Resolver<'_> {
    pub fn fold(&self, expr: &Expr) -> Vec<Text> {
        match expr {
            Expr::String(span) => {
                Text::exact(string_text(self.source.slice(*span), self.rules.backslash_escapes))
            }
            Expr::Number(span) | Expr::Placeholder(span) => Text::exact(self.source.slice(*span)),
            Expr::Name(path) | Expr::Variable(path) => {
                let name = &path[path.len() - 1].name;
                let values = if path.len() == 1 { self.variables.values(name) } else { Vec::new() };
                let texts = |value: &&super::variables::Value| match value.texts.is_empty() {
                    true => Text::hole(name),
                    false => value.texts.clone(),
                };
                if values.is_empty() {
                    Text::hole(name)
                } else {
                    bounded(values.iter().flat_map(texts))
                }
            }
            Expr::Operator(Operator::Concat | Operator::Plus, parts) => self.joined_text(parts, ""),
            Expr::Cast(value, _) => self.fold(value),
            Expr::Case { results, .. } => bounded(results.iter().flat_map(|it| self.fold(it))),
            Expr::Call(call) => self.fold_call(call),
            _ => Text::hole("value"),
        }
    }

    fn joined_text(&self, parts: &[Expr], separator: &str) -> Vec<Text> {
        parts.iter().enumerate().fold(Text::exact(""), |texts, (position, part)| {
            let separator = if position == 0 { "" } else { separator };
            combine(texts, &self.fold(part), |text, part| text.extend([separator, part]))
        })
    }

    fn fold_call(&self, call: &Call) -> Vec<Text> {
        let constant = |expr: &Expr| match &self.fold(expr)[..] {
            [only] if only.exact => Some(only.sql.clone()),
            _ => None,
        };
        let folded = match (call.function.as_str(), &call.arguments[..]) {
            ("concat", parts) => Some(self.joined_text(parts, "")),
            ("concat_ws", [separator, parts @ ..]) => {
                constant(separator).map(|it| self.joined_text(parts, &it))
            }
            ("chr" | "char" | "nchar", [code]) => {
                constant(code).and_then(|it| char::from_u32(it.parse().ok()?)).map(Text::exact)
            }
            ("replace", [text, from, to]) => {
                constant(from).filter(|it| !it.is_empty()).map(|from| {
                    combine(self.fold(text), &self.fold(to), |text, to| {
                        let fits = text.matches(&from).count() * to.len() <= MAX_TEXT_BYTES;
                        *text = if fits { text.replace(&from, to) } else { String::new() };
                    })
                })
            }
            ("format" | "formatmessage", [pattern, values @ ..]) => {
                constant(pattern).map(|it| self.formatted(&it, values))
            }
            ("quote_literal" | "quote" | "enquote_literal", [_]) => Some(Text::exact("''")),
            (
                "quote_ident" | "quotename" | "upper" | "lower" | "trim" | "ltrim" | "rtrim"
                | "to_clob" | "sql_object_name" | "simple_sql_name" | "enquote_name",
                [value, ..],
            ) => Some(self.fold(value)),
            _ => None,
        };
        folded.unwrap_or_else(|| Text::hole(&call.function))
    }

    /// `format('... %I ... %2$s', a, b)`.
    fn formatted(&self, pattern: &str, values: &[Expr]) -> Vec<Text> {
        let (mut texts, mut rest, mut next) = (Text::exact(""), pattern, 0);
        while let Some((before, after)) = rest.split_once('%') {
            let digits = after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len());
            let position =
                after[..digits].parse::<usize>().ok().filter(|_| after[digits..].starts_with('$'));
            let mut marks = after[if position.is_some() { digits + 1 } else { 0 }..].chars();
            next = position.map_or(next, |it| it.saturating_sub(1));
            let mark = marks.next();
            let part = match (mark, values.get(next)) {
                (Some('%'), _) => Text::exact("%"),
                // A literal's value has no bearing on lineage.
                (Some('L' | 'T'), _) => Text::exact("''"),
                (_, Some(value)) => self.fold(value),
                (_, None) => Text::hole("value"),
            };
            next += usize::from(mark != Some('%'));
            texts = combine(texts, &part, |text, part| text.extend([before, part]));
            rest = marks.as_str();
        }
        combine(texts, &Text::exact(rest), |text, rest| text.push_str(rest))
    }
}

/// Each text of `left` changed by each of `right`.
fn combine(mut left: Vec<Text>, right: &[Text], change: impl Fn(&mut String, &str)) -> Vec<Text> {
    let apply = |text: &mut Text, other: &Text| {
        text.exact &= other.exact && text.sql.len() <= MAX_TEXT_BYTES;
        if text.sql.len() <= MAX_TEXT_BYTES {
            change(&mut text.sql, &other.sql);
        }
    };
    if let [only] = right {
        left.iter_mut().for_each(|text| apply(text, only));
        return left;
    }
    bounded(left.iter().flat_map(|text| {
        right.iter().map(|other| {
            let mut text = text.clone();
            apply(&mut text, other);
            text
        })
    }))
}

fn bounded(all: impl Iterator<Item = Text>) -> Vec<Text> {
    let mut texts: Vec<Text> = Vec::new();
    for text in all {
        if texts.contains(&text) {
            continue;
        } else if texts.len() == MAX_TEXTS {
            texts.iter_mut().for_each(|text| text.exact = false);
            break;
        }
        texts.push(text);
    }
    texts
}
