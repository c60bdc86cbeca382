//! Cuts the lines on screen into runs of one look.

use std::ops::Range;

use fieldline_model::{Dialect, Severity, Span};
use fieldline_sql::{Highlight, highlight};

/// How far before the screen the lexer starts. Only a comment or string that crosses that point
/// gets wrong colours, and a keystroke costs the same in a text of any length.
const LOOK_BACK: usize = 512 << 10;
/// How far after the screen it goes on, to see a comment or string close.
const LOOK_AHEAD: usize = 16 << 10;
/// Lines longer than this in all are left without colours.
const MOST_BYTES: usize = 48 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// From 1.
    pub number: usize,
    pub runs: Vec<Run>,
    pub problem: Option<Severity>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub text: String,
    pub class: String,
}

/// What is drawn over the colours. The spans may be those of a slightly older text.
pub struct Marks<'a> {
    pub underlines: &'a [(Span, Severity)],
    pub selected: Option<Span>,
}

/// The lines with the indexes in `wanted`. They have no runs if they are too long to colour.
pub fn lines(text: &str, wanted: Range<usize>, dialect: Dialect, marks: &Marks<'_>) -> Vec<Line> {
    let all = text.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    });
    let ranges: Vec<_> = all.take(wanted.end).skip(wanted.start).collect();
    let Some(shown) = ranges.first().zip(ranges.last()).map(|(a, b)| a.start..b.end) else {
        return Vec::new();
    };
    let looks = (shown.len() <= MOST_BYTES).then(|| looks(text, &shown, dialect, marks));
    let line = |(index, range): (usize, Range<usize>)| {
        let own = looks.as_ref().map(|it| &it[range.start - shown.start..range.end - shown.start]);
        let starts_here = |span: &Span| (range.start..=range.end).contains(&span.range().start);
        let problems = marks.underlines.iter().filter(|(span, _)| starts_here(span));
        Line {
            number: wanted.start + index + 1,
            runs: own.map(|looks| runs(&text[range.clone()], looks)).unwrap_or_default(),
            problem: problems.map(|&(_, severity)| severity).max(),
        }
    };
    ranges.into_iter().enumerate().map(line).collect()
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Look {
    colour: Option<Highlight>,
    underline: Option<Severity>,
    selected: bool,
}

/// The look of each byte in `shown`.
fn looks(text: &str, shown: &Range<usize>, dialect: Dialect, marks: &Marks<'_>) -> Vec<Look> {
    let mut looks = vec![Look::default(); shown.len()];
    let mut paint = |range: Range<usize>, change: &dyn Fn(&mut Look)| {
        let [start, end] = [range.start, range.end].map(|it| it.clamp(shown.start, shown.end));
        looks[start - shown.start..end.max(start) - shown.start].iter_mut().for_each(change);
    };
    let far_back = text.floor_char_boundary(shown.start.saturating_sub(LOOK_BACK));
    let start = text[..far_back].rfind(";\n").map_or(far_back, |end| end + 2);
    let end = text.floor_char_boundary(shown.end + LOOK_AHEAD);
    for (span, colour) in highlight(&text[start..end], dialect) {
        let range = span.range();
        paint(start + range.start..start + range.end, &|look| look.colour = Some(colour));
    }
    for &(span, severity) in marks.underlines {
        // A problem between two characters underlines the one before it.
        let Range { start, end } = span.range();
        let start = text.floor_char_boundary(start.min(end.saturating_sub(1)));
        paint(start..end, &|look| look.underline = look.underline.max(Some(severity)));
    }
    if let Some(span) = marks.selected {
        paint(span.range(), &|look| look.selected = true);
    }
    looks
}

fn runs(line: &str, looks: &[Look]) -> Vec<Run> {
    let characters: Vec<_> = line.char_indices().map(|(index, it)| (looks[index], it)).collect();
    let run = |same: &[(Look, char)]| Run {
        text: same.iter().map(|&(_, character)| character).collect(),
        class: class(same[0].0),
    };
    characters.chunk_by(|a, b| a.0 == b.0).map(run).collect()
}

fn class(look: Look) -> String {
    let colour = look.colour.map(|colour| match colour {
        Highlight::Keyword => "keyword",
        Highlight::Function => "function",
        Highlight::String => "string",
        Highlight::Number => "number",
        Highlight::Comment => "comment",
        Highlight::QuotedName => "name",
        Highlight::Placeholder => "placeholder",
    });
    let classes = [colour, look.underline.map(severity_class), look.selected.then_some("located")];
    classes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn severity_class(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

/// Where a byte offset is, in the terms of a textarea.
#[derive(Debug, PartialEq, Eq)]
pub struct Position {
    /// UTF-16 units from the start of the text.
    pub units: u32,
    /// Both from 0; the column in characters.
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub fn of(offset: u32, text: &str) -> Self {
        let before = &text[..text.floor_char_boundary(offset as usize)];
        Self {
            units: before.encode_utf16().count() as u32,
            line: before.matches('\n').count(),
            column: before.chars().rev().take_while(|&character| character != '\n').count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_counted_as_a_textarea_counts() {
        let text = "-- 订单😀\nselect 金额";
        let offset = text.find('额').unwrap() as u32;
        assert_eq!(Position::of(offset, text), Position { units: 16, line: 1, column: 8 });
        assert_eq!(Position::of(offset + 1, text).units, 16);
        assert_eq!(Position::of(999, text).units, 17);
    }

    #[test]
    fn a_comment_that_opens_above_the_screen_keeps_its_colour() {
        let marks = Marks { underlines: &[], selected: None };
        let shown = lines("/* one\nselect\n*/ select", 1..2, Dialect::Generic, &marks);
        assert_eq!(shown[0].number, 2);
        assert_eq!(shown[0].runs, [Run { text: "select".into(), class: "comment".into() }]);
    }

    #[test]
    fn spans_of_an_older_text_split_no_character() {
        let underlines = [(Span { start: 1, end: 4 }, Severity::Error)];
        let marks = Marks { underlines: &underlines, selected: Some(Span { start: 7, end: 99 }) };
        let shown = lines("订单表", 0..9, Dialect::Generic, &marks);
        let runs: Vec<_> = shown[0].runs.iter().map(|run| (&*run.text, &*run.class)).collect();
        assert_eq!(runs, [("订单", "error"), ("表", "")]);
    }
}
