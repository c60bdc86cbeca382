//! Colours SQL for an editor, with the lexer alone.

use fieldline_model::{Dialect, Span};

use super::{Keyword, Kind, Lexer, Token, string_body};
use crate::{dialect::Rules, types::Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Keyword,
    Function,
    String,
    Number,
    Comment,
    QuotedName,
    Placeholder,
}

/// The coloured pieces of a text, in order.
pub fn highlight(text: &str, dialect: Dialect) -> Vec<(Span, Highlight)> {
    let mut pieces = Vec::new();
    if text.len() <= crate::MAX_SCRIPT_BYTES {
        colour(text, 0, &Rules::of(dialect), &mut pieces);
    }
    pieces.sort_by_key(|(span, _)| span.start);
    pieces
}

fn colour(text: &str, offset: u32, rules: &Rules, pieces: &mut Vec<(Span, Highlight)>) {
    let lexer = Lexer::new(text, rules, true).run();
    let shift = |span: Span| Span { start: span.start + offset, end: span.end + offset };
    pieces.extend(lexer.comments.iter().flatten().map(|span| (shift(*span), Highlight::Comment)));
    let (mut previous, mut follows_name) = (Keyword::NONE, false);
    let is_type = |word| Type::parse(word, rules) != Type::Unknown;
    for pair in lexer.tokens.windows(2) {
        let (token, word) = (&pair[0], &text[pair[0].span.range()]);
        let is_body = matches!(previous, Keyword::AS | Keyword::DO) && word.starts_with('$');
        if token.kind == Kind::String && is_body && offset == 0 {
            let body = string_body(word).0;
            let Span { start, end } = token.span;
            let tags = [(start, start + body.start as u32), (start + body.end as u32, end)];
            pieces.extend(tags.map(|tag| (Span::from(tag), Highlight::String)));
            colour(&word[body.clone()], token.span.start + body.start as u32, rules, pieces);
        } else if let Some(class) = class(token, &pair[1], previous, follows_name && is_type(word))
        {
            pieces.push((shift(token.span), class));
        }
        previous = token.keyword;
        follows_name =
            token.kind == Kind::DoubleColon || token.is_name() && !previous.is_coloured();
    }
}

fn class(token: &Token, next: &Token, previous: Keyword, is_type: bool) -> Option<Highlight> {
    let is_call = next.kind == Kind::LParen
        && token.touches(next)
        && !matches!(previous, Keyword::TABLE | Keyword::INTO | Keyword::EXISTS);
    Some(match token.kind {
        Kind::Word if is_call && !is_type && !token.keyword.is_reserved() => Highlight::Function,
        Kind::Word if token.keyword.is_coloured() && next.kind != Kind::Dot => Highlight::Keyword,
        Kind::Word if is_type => Highlight::Keyword,
        Kind::Batch | Kind::Command => Highlight::Keyword,
        Kind::String | Kind::Unclosed => Highlight::String,
        Kind::Number => Highlight::Number,
        Kind::Quoted => Highlight::QuotedName,
        Kind::Variable | Kind::Placeholder => Highlight::Placeholder,
        _ => return None,
    })
}
