//! SQL in, scenes and SVG out.

use fieldline_graph::{Level, Lineage, ViewOptions};
use fieldline_picture::{
    Emphasis, Extent, Painter, Rect, Scene, Selection, Theme, Toward, View, Window,
};
use fieldline_sql::{Catalog, Options, Script, analyze};

fn draw(sql: &str, view: &View, selection: Option<Selection>) -> Scene {
    let options = Options { detail: true, ..Options::default() };
    let report = analyze(Script { name: "a.sql", text: sql }, &Catalog::default(), &options);
    let lineage = Lineage::from_statements(&report.statements, &ViewOptions::default());
    let focus = selection.and_then(|selection| selection.focus(&lineage));
    Painter::default().draw(&lineage, view, focus.as_ref())
}

fn column(table: &str, column: &str) -> Option<Selection> {
    Some(Selection { table: format!("table:{table}").into(), column: Some(column.into()) })
}

fn wide(columns: usize) -> String {
    let names: Vec<_> = (0..columns).map(|index| format!("c{index}")).collect();
    format!("INSERT INTO t SELECT {} FROM s", names.join(", "))
}

const JOINED: &str = "INSERT INTO t SELECT s.a, s.b FROM s JOIN j ON j.k = s.k";

#[test]
fn collapsed_cards_share_one_link() {
    let scene =
        draw(JOINED, &View { level: Level::Table, indirect: true, ..View::default() }, None);
    let mut links: Vec<_> = scene
        .links
        .iter()
        .map(|it| (scene.cards[it.from.card].name.as_str(), it.indirect))
        .collect();
    links.sort_unstable();
    assert_eq!(links, [("j", true), ("s", false)]);
}

#[test]
fn a_table_that_is_only_joined_is_still_linked() {
    let scene = draw(JOINED, &View::default(), None);
    let link = scene.links.iter().find(|link| scene.cards[link.from.card].name == "j").unwrap();
    assert_eq!((link.from.row, link.to.row, scene.links.len()), (None, None, 3));
}

#[test]
fn a_wide_table_shows_a_screenful_and_whatever_is_lit() {
    let scene = draw(&wide(2000), &View::default(), column("t", "c1500"));
    for card in &scene.cards {
        assert_eq!((card.rows.len(), card.footer.as_deref()), (25, Some("Show 1975 more")));
        assert_eq!(card.rows[24].name, "c1500");
        assert_ne!(card.rows[24].emphasis, Emphasis::Plain);
    }
    assert_eq!(scene.links.len(), 26);
}

#[test]
fn only_the_rows_in_sight_are_written() {
    let extents = [("table:s".into(), Extent::Whole), ("table:t".into(), Extent::Whole)].into();
    let scene = draw(&wide(2000), &View { extents, ..View::default() }, None);
    let bounds = Rect { x: 0, y: 10_000, width: 1000, height: 440 };
    let rows = |window| -> usize {
        scene.pieces(window).iter().map(|it| it.markup.matches("data-column").count()).sum()
    };
    assert_eq!(rows(None), 4000);
    assert!((40..=44).contains(&rows(Some(Window { bounds, legible: true }))));
    assert_eq!(rows(Some(Window { bounds, legible: false })), 0);
}

#[test]
fn keys_follow_rows_and_links() {
    let scene = draw(JOINED, &View::default(), None);
    assert_eq!(scene.step(column("t", "a").as_ref(), Toward::Next), column("t", "b"));
    assert_eq!(scene.step(column("t", "b").as_ref(), Toward::Source), column("s", "b"));
    assert_eq!(scene.step(column("t", "b").as_ref(), Toward::Target), None);
    let all = std::iter::successors(scene.step(None, Toward::Next), |at| {
        scene.step(Some(at), Toward::Next)
    });
    assert_eq!(all.count(), scene.cards.iter().map(|card| card.rows.len() + 1).sum::<usize>());
}

#[test]
fn a_document_stands_alone_and_keeps_names_as_text() {
    let scene = draw("SELECT \"<b>&\u{1}\" FROM \"</text><script>\"", &View::default(), None);
    let (light, dark) = (scene.document(Theme::Light), scene.document(Theme::Dark));
    assert_ne!(light, dark);
    for document in [light, dark] {
        assert!(document.contains("data-column=\"&lt;b&gt;&amp;\u{fffd}\""));
        assert!(!document.contains("<script") && !document.contains("var("));
    }
}
