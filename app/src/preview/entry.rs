//! The parts of an edge, as the details and the column table both show them.

use fieldline_graph::Step;
use fieldline_model::{HopKind, IndirectKind, TransformType};
use fieldline_protocol::Named;
use leptos::prelude::*;

use super::state::Preview;
use crate::language::say;
use crate::words::Word;

/// An expression is cut to this many bytes; the editor has all of it.
const LONGEST_EXPRESSION: usize = 400;
/// Of a long chain of steps, only the last ones are listed.
const MOST_STEPS: usize = 12;

/// A table or column that can be selected.
pub fn link(preview: Preview, Named { table, selection }: Named) -> AnyView {
    let column = selection.column.as_ref().map(|column| column.to_string());
    let table = if column.is_some() { table + "." } else { table };
    view! {
        <button class="name" on:click=move |_| preview.selection.set(Some(selection.clone()))>
            <span>{table}</span>{column}
        </button>
    }
    .into_any()
}

pub fn kind(kind: HopKind) -> AnyView {
    let word = match kind {
        HopKind::Direct(TransformType::Direct) => Word::KindDirect,
        HopKind::Direct(TransformType::Expression) => Word::KindExpression,
        HopKind::Direct(TransformType::CaseWhen) => Word::KindCase,
        HopKind::Direct(TransformType::Aggregate) => Word::KindAggregate,
        HopKind::Direct(TransformType::Window) => Word::KindWindow,
        HopKind::Indirect(IndirectKind::Join) => Word::KindJoin,
        HopKind::Indirect(IndirectKind::Filter) => Word::KindFilter,
        HopKind::Indirect(IndirectKind::GroupBy) => Word::KindGroup,
        HopKind::Indirect(IndirectKind::Sort) => Word::KindSort,
    };
    let indirect = matches!(kind, HopKind::Indirect(_));
    view! { <span class="badge" class:indirect=indirect>{say(word)}</span> }.into_any()
}

pub fn confidence(confidence: Option<f32>) -> AnyView {
    let Some(confidence) = confidence else { return ().into_any() };
    let text = format!("{}%", (confidence * 100.0).round() as u32);
    let doubtful = confidence < 0.7;
    view! { <span class="confidence" class:warning=doubtful title=say(Word::Confidence)>{text}</span> }
        .into_any()
}

/// Each expression on the way; pressing one shows it in the editor.
pub fn steps(preview: Preview, steps: Vec<Step>) -> AnyView {
    let (count, skipped) = (steps.len(), steps.len().saturating_sub(MOST_STEPS));
    let step = |(index, Step { relation, column, expression, place })| {
        // The last step's table is the edge's target, which stands beside it.
        let relation = if index + 1 < count { relation } else { Default::default() };
        let name = [relation, column].into_iter().filter(|part| !part.is_empty());
        let name = name.collect::<Vec<_>>().join(".");
        let name = (count > 1 && !name.is_empty()).then(|| name + " ← ");
        let end = expression.floor_char_boundary(LONGEST_EXPRESSION);
        let rest = if end < expression.len() { "…" } else { "" };
        view! {
            <button class="step" title=say(Word::Locate) on:click=move |_| preview.locate(&place, false)>
                <span>{name}</span>{format!("{}{rest}", &expression[..end])}
            </button>
        }
    };
    let listed = steps.into_iter().enumerate().skip(skipped).map(step).collect_view();
    view! { <div class="steps">{(skipped > 0).then_some("…")} {listed}</div> }.into_any()
}
