//! A text with its tokens, and the way from its offsets back to the user's file.
//!
//! Templates, variables, routine bodies in strings and dynamic SQL all make new texts.

use std::sync::{Arc, OnceLock};

use fieldline_model::{Name, Span};

use crate::{
    ast::TableName,
    dialect::Rules,
    lex::{Keyword, Kind, Token, lex, string_body, string_text},
    names, secrets,
};

/// Longer expressions are cut in facts, because each of their columns repeats them.
const MAX_EXPRESSION_BYTES: usize = 2000;
const BLOCK_COPY: usize = 32;

#[derive(Debug)]
pub struct Source {
    pub text: String,
    pub tokens: Vec<Token>,
    pub rules: Rules,
    /// Each function that a trigger of this text runs, with the trigger's table.
    pub triggers: OnceLock<Vec<(Name, TableName)>>,
    has_urls: bool,
    /// Empty where offsets are the same as the parent's, or the file's.
    pieces: Vec<Piece>,
    parent: Option<Arc<Source>>,
}

/// The text from `start` on stands for `origin`.
#[derive(Debug)]
struct Piece {
    start: u32,
    origin: Span,
    copied: bool,
}

impl Source {
    pub fn new(text: &str, rules: Rules) -> Arc<Source> {
        Rewrite { text: text.to_owned(), pieces: Vec::new() }.finish(rules, None)
    }

    /// A text that `origin` of this one gave rise to.
    pub fn derived(self: &Arc<Self>, text: &str, origin: Span) -> Arc<Source> {
        let mut rewrite = Rewrite::default();
        rewrite.replace(text, origin);
        rewrite.finish(self.rules, Some(self.clone()))
    }

    /// The contents of a string, as SQL.
    pub fn inside(self: &Arc<Self>, string: Span) -> Arc<Source> {
        let token = self.slice(string);
        let (body, quote) = string_body(token);
        let mut rewrite = Rewrite::default();
        let mut start = string.start + body.start as u32;
        let body = token.get(body).unwrap_or_default();
        match quote {
            Some(_) if body.contains('\\') => {
                return self.derived(&string_text(token, self.rules.backslash_escapes), string);
            }
            Some(quote) => {
                for piece in body.split_inclusive(&quote.to_string().repeat(2)) {
                    let kept = piece.strip_suffix(quote).unwrap_or(piece);
                    rewrite.copy(kept, start);
                    start += piece.len() as u32;
                }
            }
            None => rewrite.copy(body, start),
        }
        rewrite.finish(self.rules, Some(self.clone()))
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The text of an expression, as facts quote it.
    pub fn excerpt(&self, span: Span) -> Name {
        let text = self.slice(span);
        let excerpt = match text.len() > MAX_EXPRESSION_BYTES {
            true => format!("{}…", &text[..text.floor_char_boundary(MAX_EXPRESSION_BYTES)]).into(),
            false => names::new(text),
        };
        if self.has_urls && excerpt.contains("://") { secrets::mask_url(&excerpt) } else { excerpt }
    }

    /// Where a span of this text stands in the user's file.
    pub fn locate(&self, span: Span) -> Span {
        let piece_at = |offset: u32| {
            let after = self.pieces.partition_point(|piece| piece.start <= offset);
            self.pieces.get(after.saturating_sub(1))
        };
        let mut located = span;
        if let (Some(first), Some(last)) =
            (piece_at(span.start), piece_at(span.end.saturating_sub(1).max(span.start)))
        {
            let inside = |piece: &Piece, offset: u32| {
                (piece.origin.start + offset.saturating_sub(piece.start)).min(piece.origin.end)
            };
            let start = if first.copied { inside(first, span.start) } else { first.origin.start };
            let end = if last.copied { inside(last, span.end) } else { last.origin.end };
            // A template's loop can put later text first.
            located = Span { start: start.min(end), end: end.max(start) };
        }
        self.parent.as_ref().map_or(located, |parent| parent.locate(located))
    }

    /// A hash of tokens that ignores whitespace, comments and the case of words.
    pub fn hash(&self, tokens: &[Token]) -> u64 {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return 0 };
        let text = self.text.as_bytes();
        let mut bytes =
            vec![0; (last.span.end - first.span.start) as usize + tokens.len() + BLOCK_COPY];
        let mut at = 0;
        for token in tokens {
            let (start, length) = (token.span.start as usize, token.span.range().len());
            let fold = |byte: &u8| {
                if token.kind == Kind::Word { byte.to_ascii_lowercase() } else { *byte }
            };
            // Most tokens are short, and a copy of fixed size is several times quicker.
            match text[start..].first_chunk::<BLOCK_COPY>().filter(|_| length <= BLOCK_COPY) {
                Some(block) => {
                    bytes[at..at + BLOCK_COPY].copy_from_slice(&block.each_ref().map(fold))
                }
                None => bytes[at..]
                    .iter_mut()
                    .zip(&text[start..start + length])
                    .for_each(|(to, from)| *to = fold(from)),
            }
            bytes[at + length] = 0;
            at += length + 1;
        }
        xxhash_rust::xxh3::xxh3_64(&bytes[..at])
    }
}

/// Builds a text out of pieces of another.
#[derive(Default)]
pub struct Rewrite {
    text: String,
    pieces: Vec<Piece>,
}

impl Rewrite {
    /// Adds text that stands, byte for byte, at `start` of the other.
    pub fn copy(&mut self, text: &str, start: u32) {
        self.push(text, Span { start, end: start + text.len() as u32 }, true);
    }

    /// Adds text in the place of `origin`.
    pub fn replace(&mut self, text: &str, origin: Span) {
        self.push(text, origin, false);
    }

    fn push(&mut self, text: &str, origin: Span, copied: bool) {
        self.pieces.push(Piece { start: self.text.len() as u32, origin, copied });
        self.text.push_str(text);
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self, mut rules: Rules, parent: Option<Arc<Source>>) -> Arc<Source> {
        let tokens = lex(&self.text, &rules);
        // Without T-SQL's rules for where a statement ends, one would swallow the next.
        rules.transact |= rules.any_vendor && shows_transact(&self.text, &tokens);
        let Rewrite { text, pieces } = self;
        let has_urls = memchr::memmem::find(text.as_bytes(), b"://").is_some();
        Arc::new(Source {
            text,
            tokens,
            rules,
            has_urls,
            triggers: OnceLock::new(),
            pieces,
            parent,
        })
    }
}

/// Whether a text has something that only T-SQL has.
fn shows_transact(text: &str, tokens: &[Token]) -> bool {
    let spells = |token: &Token, word: &str| text[token.span.range()].eq_ignore_ascii_case(word);
    tokens.windows(2).any(|pair| match (pair[0].keyword, pair[1].kind) {
        (_, Kind::Batch) => text[pair[1].span.range()].starts_with(['g', 'G']),
        (Keyword::DECLARE, Kind::Variable) => true,
        (_, Kind::Variable) => spells(&pair[1], "@@rowcount") || spells(&pair[1], "@@fetch_status"),
        (Keyword::SET, _) => spells(&pair[1], "nocount") || spells(&pair[1], "xact_abort"),
        _ => false,
    })
}

/// Finds lines and columns in the user's file.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<u32>,
    /// The number of characters before each block, so that a long line is not counted twice.
    characters: OnceLock<Vec<u32>>,
}

const BLOCK: usize = 1024;

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = ends.filter(|at| !bytes[*at..].starts_with(b"\r\n"));
        let starts = [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect();
        Lines { text, starts, characters: Default::default() }
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|start| *start <= offset) as u32
    }

    pub fn column(&self, offset: u32) -> u32 {
        let start = self.starts[self.line(offset) as usize - 1];
        let mark = u32::from(start == 0 && offset > 0 && self.text.starts_with('\u{FEFF}'));
        1 + self.characters_before(offset) - self.characters_before(start) - mark
    }

    fn characters_before(&self, offset: u32) -> u32 {
        let count = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count() as u32;
        let bytes = self.text.as_bytes();
        let blocks = self.characters.get_or_init(|| {
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count(block);
                Some(*total)
            });
            [0].into_iter().chain(totals).collect()
        });
        let offset = (offset as usize).min(bytes.len());
        blocks[offset / BLOCK] + count(&bytes[offset / BLOCK * BLOCK..offset])
    }
}
