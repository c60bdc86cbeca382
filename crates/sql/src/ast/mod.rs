//! The syntax tree: only what bears on lineage, in one shape for every vendor.

mod query;
mod statement;

use fieldline_model::{Code, Name, Span};
pub use query::*;
pub use statement::*;

use crate::{names, secrets, types::Type};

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

    /// A bare name, put in the schema of another.
    pub fn beside(self, other: &TableName) -> TableName {
        if self.parts > 1 || other.parts == 1 {
            return self;
        }
        let schema = &other.name[..other.name.len() - other.last().len()];
        TableName::new(format!("{schema}{}", self.name).into(), self.span)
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
