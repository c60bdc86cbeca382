//! The syntax tree: only what bears on lineage, in one shape for every vendor.

use std::sync::Arc;

use fieldline_model::{Code, DatasetKind, IndirectKind, Name, Span, StatementType, Storage};

use crate::{names, secrets, source::Source, types::Type};

/// Something to report at a place of a [`Source`].
#[derive(Clone, Debug)]
pub struct Problem {
    pub code: Code,
    pub span: Span,
    pub arguments: Vec<Name>,
}

/// A name after case folding.
#[derive(Clone, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
    pub quoted: bool,
}

#[derive(Clone, Debug)]
pub struct TableName {
    /// The parts as written, joined by dots; or a file's path.
    pub name: Name,
    pub span: Span,
    pub parts: u8,
    pub is_file: bool,
}

impl TableName {
    pub fn new(name: Name, span: Span) -> TableName {
        let (mut parts, mut rest) = (1_u8, name.as_str());
        while let Some(dot) = rest.len().checked_sub(names::last_part(rest).len() + 1) {
            (parts, rest) = (parts.saturating_add(1), &rest[..dot]);
        }
        TableName { name, span, parts, is_file: false }
    }

    pub fn file(path: &str, span: Span) -> Self {
        TableName { name: secrets::mask_url(path), span, parts: 1, is_file: true }
    }

    pub fn last(&self) -> &str {
        if self.parts == 1 { &self.name } else { names::last_part(&self.name) }
    }
}

#[derive(Clone, Debug)]
pub enum Expr {
    /// A column, variable or field, with its qualifiers.
    Name(Vec<Ident>),
    /// `(a).b`, where `a` need not be a table.
    Field(Vec<Ident>),
    /// `*` or `t.*` as an argument.
    Star(Box<Star>),
    /// `@name`, `:name` or `$1`, with any fields.
    Variable(Vec<Ident>),
    String(Span),
    Number(Span),
    /// A template's placeholder that has no value.
    Placeholder(Span),
    /// Any other value that reads no column.
    Constant(Type),
    Operator(Operator, Vec<Expr>),
    Cast(Box<Expr>, Type),
    Case {
        conditions: Vec<Expr>,
        results: Vec<Expr>,
    },
    Call(Box<Call>),
    Lambda(Vec<Ident>, Box<Expr>),
    /// A part of an expression that has an alias of its own.
    Named(Ident, Box<Spanned>),
    Subquery(Box<Query>),
    Exists(Box<Query>),
    /// A table as the argument of a table function.
    Table(Box<Factor>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `+`, which also joins strings in T-SQL.
    Plus,
    Arithmetic,
    Concat,
    Predicate,
    Tuple,
    /// A subscript or field of the first operand.
    Access,
    Other,
}

#[derive(Clone, Debug)]
pub struct Spanned {
    pub expr: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The last part of the name, in lower case.
    pub function: Name,
    pub path: Vec<Ident>,
    pub span: Span,
    pub arguments: Vec<Expr>,
    /// The position and name of each `name => value` and `value AS name`.
    pub labels: Vec<(usize, Ident)>,
    /// What FILTER, ORDER BY, WITHIN GROUP and KEEP mention.
    pub modifiers: Vec<Expr>,
    pub distinct: bool,
    /// A modifier shows that this is an aggregate, whatever its name.
    pub aggregates: bool,
    pub window: Option<Window>,
    /// The `b` of `a(i).b`.
    pub field: Option<Ident>,
    /// The outputs that JSON_TABLE and its like declare.
    pub columns: Vec<Ident>,
}

#[derive(Clone, Debug, Default)]
pub struct Window {
    pub base: Option<Ident>,
    pub keys: Vec<Expr>,
}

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
    /// The partition keys and measures.
    pub items: Vec<Item>,
    pub keys: Vec<Key>,
    /// Pattern variables, which qualify the input's columns.
    pub symbols: Vec<Ident>,
    pub all_rows: bool,
    /// MODEL's rules: a measure, and what is assigned to it.
    pub rules: Vec<(Ident, Spanned)>,
}

/// One way in which a statement puts rows somewhere.
#[derive(Clone, Debug)]
pub enum Write {
    /// A query, whose rows go to the client or to `into`.
    Query {
        query: Query,
        into: Option<Into>,
    },
    Insert(Box<Insert>),
    Change(Box<Change>),
}

impl Write {
    /// What may be the table of a SELECT INTO.
    pub fn selected_into(&self) -> Option<&TableName> {
        match self {
            Write::Query { into: Some(into), .. } if !into.variables => into.targets.first(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Into {
    pub targets: Vec<TableName>,
    /// TEMP, or STRICT and BULK COLLECT, settle whether the target is a table.
    pub temporary: bool,
    pub variables: bool,
}

#[derive(Clone, Debug)]
pub struct Insert {
    pub statement_type: StatementType,
    pub target: TableName,
    pub alias: Option<Ident>,
    pub columns: Vec<Ident>,
    /// Each partition column, and whether it has a fixed value.
    pub partition: Vec<(Ident, bool)>,
    pub overwrite: bool,
    pub by_name: bool,
    pub query: Option<Query>,
    /// ON CONFLICT and ON DUPLICATE KEY.
    pub upsert: Vec<Assignment>,
    pub upsert_keys: Vec<Key>,
    /// MySQL's name for the new row in those clauses.
    pub row_alias: Option<Ident>,
    pub returning: Vec<Returning>,
    /// T-SQL's `INSERT ... EXEC`.
    pub exec: Option<Box<Stmt>>,
}

impl Insert {
    pub fn new(statement_type: StatementType, target: TableName, query: Option<Query>) -> Self {
        Insert {
            statement_type,
            target,
            alias: None,
            columns: Vec::new(),
            partition: Vec::new(),
            overwrite: false,
            by_name: false,
            query,
            upsert: Vec::new(),
            upsert_keys: Vec::new(),
            row_alias: None,
            returning: Vec::new(),
            exec: None,
        }
    }
}

/// UPDATE, DELETE or MERGE.
#[derive(Clone, Debug)]
pub struct Change {
    pub statement_type: StatementType,
    /// What is named after the verb: tables, joins, or aliases that `from` defines.
    pub targets: Vec<Join>,
    pub from: Vec<Join>,
    pub keys: Vec<Key>,
    pub actions: Vec<Action>,
    pub returning: Vec<Returning>,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// `unmatched` is MERGE's NOT MATCHED BY SOURCE, which sees the target alone.
    Set {
        assignments: Vec<Assignment>,
        unmatched: bool,
    },
    Insert {
        columns: Vec<Ident>,
        values: Vec<Item>,
        span: Span,
    },
    /// `UPDATE SET *` and `INSERT *`: every column, by name.
    CopyAll(Box<Star>),
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub targets: Vec<Vec<Ident>>,
    pub value: Spanned,
    /// The old value has a part in the new one, as in `a += b`.
    pub keeps_old: bool,
}

/// RETURNING, or T-SQL's OUTPUT.
#[derive(Clone, Debug)]
pub struct Returning {
    pub items: Vec<Item>,
    pub into: Option<Into>,
    pub columns: Vec<Ident>,
}

#[derive(Clone, Debug)]
pub struct ColumnDef {
    pub name: Ident,
    pub data_type: Option<Name>,
    pub comment: Option<Name>,
    /// An INSERT without a column list skips it.
    pub generated: bool,
    pub span: Span,
}

/// CREATE TABLE, VIEW or DICTIONARY.
#[derive(Clone, Debug)]
pub struct Create {
    pub name: TableName,
    pub kind: DatasetKind,
    pub temporary: bool,
    /// A global temporary table is declared once for every script.
    pub global: bool,
    pub if_not_exists: bool,
    /// Its typed columns match the query's outputs by name.
    pub by_name: bool,
    pub columns: Vec<ColumnDef>,
    pub partition_columns: Vec<ColumnDef>,
    /// The tables whose columns it takes: LIKE, INHERITS, PARTITION OF.
    pub like: Vec<TableName>,
    pub query: Option<Query>,
    pub storage: Option<Box<Storage>>,
    /// The table that a ClickHouse materialized view writes to.
    pub writes_to: Option<TableName>,
}

impl Create {
    pub fn new(name: TableName, kind: DatasetKind) -> Create {
        let (temporary, global, if_not_exists, by_name) = Default::default();
        let (columns, partition_columns, like, query, storage, writes_to) = Default::default();
        Create {
            name,
            kind,
            temporary,
            global,
            if_not_exists,
            by_name,
            columns,
            partition_columns,
            like,
            query,
            storage,
            writes_to,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Alteration {
    Add {
        column: ColumnDef,
        first: bool,
        after: Option<Ident>,
    },
    Drop(Ident),
    /// A new name, a new type, or both.
    Change(Ident, ColumnDef),
    Replace(Vec<ColumnDef>),
}

#[derive(Clone, Debug)]
pub enum Use {
    /// Plain `USE name`, whose level depends on the dialect.
    Either(TableName),
    Database(TableName),
    Schemas(Vec<Name>),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Data {
        with: With,
        writes: Vec<Write>,
    },
    Create(Box<Create>),
    Alter(TableName, Vec<Alteration>),
    /// Each pair is the table that gives its rows, and the one that takes them. `renames` is set
    /// where the first ceases to exist.
    Move {
        pairs: Vec<(TableName, TableName)>,
        renames: bool,
    },
    Drop(Vec<TableName>),
    Truncate(Vec<TableName>),
    Use(Use),
    Other,
    /// A statement that could not be read, with the tables that can be seen in it.
    Unknown {
        problem: Problem,
        target: Option<TableName>,
        sources: Vec<TableName>,
    },

    Flow(Flow),
    Declare {
        names: Vec<Ident>,
        value: Option<Spanned>,
    },
    Assign(Vec<Assignment>),
    Cursor {
        name: Ident,
        parameters: Vec<Ident>,
        rows: Rows,
    },
    /// FETCH, or a FOR loop, which also declares its variable.
    Fetch {
        rows: Rows,
        into: Vec<TableName>,
        declares: bool,
    },
    /// Expressions that are evaluated but not stored, such as the condition of an IF.
    Evaluate(Vec<Spanned>),
    Call {
        name: TableName,
        arguments: Vec<Spanned>,
    },
    Dynamic {
        text: Spanned,
        into: Vec<TableName>,
    },
}

#[derive(Clone, Debug)]
pub enum Rows {
    Query(Box<Query>),
    Cursor(Ident),
    Dynamic(Spanned),
}

/// The structure of procedural code, as marks between its statements.
#[derive(Clone, Debug)]
pub enum Flow {
    Routine(Box<Routine>),
    /// A block that always runs.
    Block,
    /// A block that may not run.
    Branch,
    /// The next alternative of an IF or CASE.
    Arm,
    /// What follows in this block runs only after an error.
    Handlers,
    Close,
    /// The block ends, but its variables live on.
    Dissolve,
}

#[derive(Clone, Debug)]
pub struct Routine {
    pub name: TableName,
    pub parameters: Vec<Ident>,
    /// A trigger's table, and the names of its old and new rows.
    pub trigger: Option<(TableName, Vec<Name>)>,
    pub calls: Option<TableName>,
    /// The table variable that a T-SQL function returns.
    pub result: Option<Create>,
    /// The language of a body that is not SQL.
    pub foreign: Option<Name>,
}

/// A statement and where it stands.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub stmt: Stmt,
    pub source: Arc<Source>,
    pub span: Span,
    pub hash: u64,
    /// Every table that it names, for ordering scripts.
    pub tables: Vec<Name>,
}
