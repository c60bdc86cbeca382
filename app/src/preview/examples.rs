//! The scripts of the `examples` folder.

use fieldline_model::Dialect;
use leptos::prelude::*;

use super::draft::{Document, Origin};
use super::state::Preview;
use crate::words::Word;

pub struct Example {
    pub name: &'static str,
    pub title: Word,
    pub dialect: Dialect,
    text: &'static str,
}

macro_rules! examples {
    ($($name:literal $title:ident $dialect:ident,)*) => {
        pub static EXAMPLES: &[Example] = &[$(Example {
            name: $name,
            title: Word::$title,
            dialect: Dialect::$dialect,
            text: include_str!(concat!("../../../examples/", $name)),
        },)*];
    };
}

examples! {
    "hive_orders.sql" ExampleHive Hive,
    "spark_sessions.sql" ExampleSpark Spark,
    "flink_payments.sql" ExampleFlink Flink,
    "mysql_stock.sql" ExampleMysql Mysql,
    "oracle_interest.sql" ExampleOracle Oracle,
    "postgres_revenue.sql" ExamplePostgres Postgres,
}

impl Example {
    pub fn show(&self, preview: Preview) {
        let document = Document::new(self.name, self.text, Origin::Example);
        preview.draft.update(|draft| draft.show_example(document, self.dialect));
        preview.selection.set(None);
    }
}
