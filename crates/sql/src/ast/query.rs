//! Queries, and the tables that they read.

use fieldline_model::{IndirectKind, Name, Span};

use super::{Call, Ident, Spanned, TableName, Window, Write};

#[derive(Clone, Debug)]
pub struct Query {
    pub with: With,
    pub body: Body,
    /// ORDER BY and the like after a set operation or parentheses.
    pub keys: Vec<Key>,
    pub span: Span,
}

impl Query {
    pub fn of(body: Body, span: Span) -> Query {
        Query { with: With::default(), body, keys: Vec::new(), span }
    }

    pub fn select(select: Select, span: Span) -> Query {
        Query::of(Body::Select(Box::new(select)), span)
    }

    /// `SELECT * FROM factor`.
    pub fn all_of(factor: Factor) -> Query {
        let span = factor.span;
        let select = Select {
            items: vec![Item::all(span)],
            from: vec![Join::cross(factor)],
            ..Select::default()
        };
        Query::select(select, span)
    }
}

#[derive(Clone, Debug, Default)]
pub struct With {
    pub recursive: bool,
    pub ctes: Vec<Cte>,
}

#[derive(Clone, Debug)]
pub struct Cte {
    pub name: Ident,
    pub columns: Vec<Ident>,
    pub body: CteBody,
}

#[derive(Clone, Debug)]
pub enum CteBody {
    Query(Box<Query>),
    Write(Box<Write>),
    /// ClickHouse's `WITH expression AS name`.
    Value(Spanned),
}

#[derive(Clone, Debug)]
pub enum Body {
    Select(Box<Select>),
    /// The expressions of each column, row after row. Constants of later rows are left out.
    Values(Vec<Vec<Spanned>>),
    Nested(Box<Query>),
    Set(Vec<Branch>),
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub body: Body,
    /// Its rows only remove others, as in EXCEPT.
    pub subtracts: bool,
    pub by_name: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Select {
    pub items: Vec<Item>,
    pub from: Vec<Join>,
    pub keys: Vec<Key>,
    pub windows: Vec<(Ident, Window)>,
    /// It has CONNECT BY, so that `LEVEL` is no column.
    pub hierarchical: bool,
}

#[derive(Clone, Debug)]
pub enum Item {
    /// Several aliases name the outputs of a generator.
    Expr {
        value: Spanned,
        aliases: Vec<Ident>,
    },
    Star(Box<Star>),
}

impl Item {
    pub fn all(span: Span) -> Item {
        Item::Star(Box::new(Star { span, ..Star::default() }))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Star {
    pub qualifier: Vec<Ident>,
    pub except: Vec<Ident>,
    pub except_qualified: Vec<Vec<Ident>>,
    pub replace: Vec<(Spanned, Ident)>,
    pub rename: Vec<(Ident, Ident)>,
    /// New names for all its columns.
    pub aliases: Vec<Ident>,
    /// A regular expression that whole column names must match.
    pub pattern: Option<String>,
    pub span: Span,
}

/// An expression that picks, groups or orders rows.
#[derive(Clone, Debug)]
pub struct Key {
    pub clause: Clause,
    pub value: Spanned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    On,
    Where,
    GroupBy,
    /// `GROUP BY ALL`.
    GroupByAll,
    /// HAVING and QUALIFY.
    Having,
    OrderBy,
}

impl Clause {
    pub fn kind(self) -> IndirectKind {
        match self {
            Clause::On => IndirectKind::Join,
            Clause::Where | Clause::Having => IndirectKind::Filter,
            Clause::GroupBy | Clause::GroupByAll => IndirectKind::GroupBy,
            Clause::OrderBy => IndirectKind::Sort,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub factor: Factor,
    pub on: Vec<Spanned>,
    pub using: Vec<Ident>,
    /// A qualifier for the columns of `using`.
    pub using_alias: Option<Ident>,
    pub natural: bool,
}

impl Join {
    pub fn new(kind: JoinKind, factor: Factor) -> Join {
        Join { kind, factor, on: Vec::new(), using: Vec::new(), using_alias: None, natural: false }
    }

    pub fn cross(factor: Factor) -> Join {
        Join::new(JoinKind::Comma, factor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Comma,
    /// Inner, left and cross joins: a USING column is the left one.
    Left,
    Right,
    Full,
    /// Only the left side's columns come out.
    LeftSemi,
    RightSemi,
}

#[derive(Clone, Debug)]
pub struct Factor {
    pub kind: FactorKind,
    pub alias: Option<Ident>,
    pub columns: Vec<Ident>,
    pub span: Span,
}

impl Factor {
    pub fn new(kind: FactorKind, span: Span) -> Factor {
        Factor { kind, alias: None, columns: Vec::new(), span }
    }

    pub fn table(name: TableName) -> Factor {
        let span = name.span;
        Factor::new(FactorKind::Table(name), span)
    }

    pub fn query(query: Query) -> Factor {
        let span = query.span;
        Factor::new(FactorKind::Query { query: Box::new(query), lateral: false }, span)
    }
}

#[derive(Clone, Debug)]
pub enum FactorKind {
    Table(TableName),
    Query {
        query: Box<Query>,
        lateral: bool,
    },
    /// `counter` names the column that WITH ORDINALITY or WITH OFFSET adds.
    Function {
        call: Box<Call>,
        counter: Option<Ident>,
    },
    Nested(Vec<Join>),
    /// An element of ClickHouse's ARRAY JOIN.
    Element(Spanned),
    Pivot(Vec<Join>, Box<Pivot>),
    Unpivot(Vec<Join>, Box<Unpivot>),
    Match(Vec<Join>, Box<Match>),
}

#[derive(Clone, Debug, Default)]
pub struct Pivot {
    pub aggregates: Vec<(Spanned, Option<Ident>)>,
    pub keys: Vec<Spanned>,
    /// The spelling of each value in a column's name; empty if the data decides them.
    pub values: Vec<Name>,
    /// The subquery that lists the values.
    pub values_from: Option<Spanned>,
    pub group_by: Option<Vec<Item>>,
}

#[derive(Clone, Debug, Default)]
pub struct Unpivot {
    pub values: Vec<Ident>,
    pub names: Vec<Ident>,
    /// Each group has one input for each of `values`.
    pub groups: Vec<Vec<Spanned>>,
}

/// MATCH_RECOGNIZE, and Oracle's MODEL.
#[derive(Clone, Debug, Default)]
pub struct Match {
    /// The keys that group the rows, and come out before the measures.
    pub groups: Vec<Item>,
    pub items: Vec<Item>,
    pub keys: Vec<Key>,
    /// Pattern variables, which qualify the input's columns.
    pub symbols: Vec<Ident>,
    pub all_rows: bool,
    /// MODEL's rules: a measure, and what is assigned to it.
    pub rules: Vec<(Ident, Spanned)>,
}
