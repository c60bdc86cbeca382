//! The line that sums up the analysis, and the list of problems that it opens.

use fieldline_model::Severity;
use fieldline_protocol::{Problem, SCHEMA_FILE, Summary};
use leptos::prelude::*;

use super::state::Preview;
use crate::controls::{Icon, icon};
use crate::editor::severity_class;
use crate::language::{say, say_with};
use crate::words::Word;

pub fn problems(preview: Preview) -> AnyView {
    let Preview { summary, problems, .. } = preview;
    // Notes alone do not open the list.
    let is_grave = Memo::new(move |_| summary.with(|it| it.errors + it.warnings > 0));
    let list = move || problems.get().into_iter().map(|it| problem(preview, it)).collect_view();
    let unlisted = move || {
        let all = summary.with(|it| it.errors + it.warnings + it.notes);
        let more = all.saturating_sub(problems.read().len());
        (more > 0).then(|| view! { <li class="more">{say_with(Word::More, &[&more])}</li> })
    };
    view! {
        <details class="problems" prop:open=is_grave>
            <summary>{move || tally(summary.get())}</summary>
            <ul aria-label=say(Word::Problems)>{list} {unlisted}</ul>
        </details>
    }
    .into_any()
}

fn tally(summary: Summary) -> AnyView {
    let counts = [
        (Severity::Error, Word::Errors, summary.errors),
        (Severity::Warning, Word::Warnings, summary.warnings),
        (Severity::Info, Word::Notes, summary.notes),
    ];
    let count =
        |class, picture, text: String| view! { <span class=class>{icon(picture)} {text}</span> };
    let mut found: Vec<_> = (counts.into_iter().filter(|&(_, _, number)| number > 0))
        .map(|(severity, word, number)| {
            count(severity_class(severity), sign(severity).0, say_with(word, &[&number]))
        })
        .collect();
    if found.is_empty() {
        found.push(count("note", Icon::Check, say_with(Word::NoProblems, &[])));
    }
    let statements = say_with(Word::Statements, &[&summary.statements]);
    let totals = format!("{statements} · {}", say_with(Word::Edges, &[&summary.edges]));
    view! { {found} <span class="totals">{totals}</span> }.into_any()
}

pub fn problem(preview: Preview, problem: Problem) -> AnyView {
    let Problem { severity, message, place, line, column } = problem;
    let (picture, word) = sign(severity);
    let file = match place.file.as_str() {
        SCHEMA_FILE => format!("{} ", say_with(Word::Schema, &[])),
        _ if preview.draft.read_untracked().documents.len() == 1 => String::new(),
        file => format!("{file} "),
    };
    view! {
        <li class="problem">
            <button class="quiet" on:click=move |_| preview.locate(&place, true)>
                <span class=severity_class(severity) role="img" aria-label=say(word)>
                    {icon(picture)}
                </span>
                <span class="text">{with_code(&message)}</span>
                <span class="place">{format!("{file}{line}:{column}")}</span>
            </button>
        </li>
    }
    .into_any()
}

/// Sets what a message quotes in backticks as code, unless a quoted backtick upsets the pairs.
fn with_code(message: &str) -> AnyView {
    if message.matches('`').count() % 2 == 1 {
        return message.to_owned().into_any();
    }
    let piece = |(index, piece): (usize, &str)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    };
    message.split('`').enumerate().map(piece).collect_view().into_any()
}

fn sign(severity: Severity) -> (Icon, Word) {
    match severity {
        Severity::Error => (Icon::Error, Word::Error),
        Severity::Warning => (Icon::Warning, Word::Warning),
        Severity::Info => (Icon::Note, Word::Note),
    }
}
