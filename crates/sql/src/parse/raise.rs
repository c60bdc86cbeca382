//! Turns `sqlparser`'s tree of an expression into ours, in which a chain of operators is flat.

use std::mem;

use sqlparser::ast::{self as sql, AccessExpr, BinaryOperator, InTarget, JsonPathElem, Subscript};

use crate::{
    ast::{Expr, Operator},
    types::Type,
};

use super::operators::Grammar;

impl Grammar {
    /// Turns sqlparser's tree into ours.
    pub fn raise(&self, tree: &sql::Expr) -> Expr {
        use sql::Expr as Sql;
        let all = |trees: &mut dyn Iterator<Item = &Sql>| trees.map(|it| self.raise(it)).collect();
        if let Some(left) = left_operand(tree) {
            let (operator, others) = other_operands(tree);
            return chain(self.raise(left), operator, others.map(|it| self.raise(it)));
        }
        match tree {
            Sql::Value(value) if value.span.start.column == 0 => {
                let mut operands = self.operands.borrow_mut();
                let operand = operands.get_mut(value.span.start.line as usize);
                operand.map_or(NO_VALUE, |operand| mem::replace(operand, NO_VALUE))
            }
            Sql::Nested(inner) => self.raise(inner),
            Sql::UnaryOp { op, expr } => {
                let is_not = matches!(op, sql::UnaryOperator::Not | sql::UnaryOperator::BangNot);
                let operator = if is_not { Operator::Predicate } else { Operator::Arithmetic };
                Expr::Operator(operator, vec![self.raise(expr)])
            }
            Sql::Case { operand, conditions, else_result, .. } => Expr::Case {
                conditions: all(&mut operand
                    .as_deref()
                    .into_iter()
                    .chain(conditions.iter().map(|it| &it.condition))),
                results: all(&mut conditions
                    .iter()
                    .map(|it| &it.result)
                    .chain(else_result.as_deref())),
            },
            Sql::Tuple(elements) => Expr::Operator(Operator::Tuple, all(&mut elements.iter())),
            Sql::Array(array) => Expr::Operator(Operator::Other, all(&mut array.elem.iter())),
            Sql::Dictionary(fields) => {
                Expr::Operator(Operator::Other, all(&mut fields.iter().map(|it| &*it.value)))
            }
            Sql::Map(map) => Expr::Operator(
                Operator::Other,
                all(&mut map.entries.iter().flat_map(|it| [&*it.key, &*it.value])),
            ),
            _ => NO_VALUE,
        }
    }
}

const NO_VALUE: Expr = Expr::Constant(Type::Unknown);

/// Appends to the left operand's own operands, so that a chain of any length adds no depth.
pub fn chain(left: Expr, operator: Operator, others: impl Iterator<Item = Expr>) -> Expr {
    let is_sum = |it| matches!(it, Operator::Plus | Operator::Arithmetic);
    let (operator, mut operands) = match left {
        Expr::Operator(before, operands) => match operator {
            _ if before == operator || operator == Operator::Predicate => (operator, operands),
            _ if is_sum(before) && is_sum(operator) => (Operator::Arithmetic, operands),
            _ => (Operator::Other, operands),
        },
        Expr::Cast(inner, _) if matches!(*inner, Expr::Operator(..)) => {
            let is_test = operator == Operator::Predicate;
            return chain(*inner, if is_test { operator } else { Operator::Other }, others);
        }
        left => (operator, vec![left]),
    };
    operands.extend(others);
    Expr::Operator(operator, operands)
}

pub fn left_operand(tree: &sql::Expr) -> Option<&sql::Expr> {
    use sql::Expr as Sql;
    match tree {
        Sql::BinaryOp { left, .. }
        | Sql::IsNotNull(left)
        | Sql::In { expr: left, .. }
        | Sql::Between { expr: left, .. }
        | Sql::Like { expr: left, .. }
        | Sql::ILike { expr: left, .. }
        | Sql::SimilarTo { expr: left, .. }
        | Sql::RLike { expr: left, .. }
        | Sql::Collate { expr: left, .. }
        | Sql::AtTimeZone { timestamp: left, .. }
        | Sql::JsonAccess { value: left, .. }
        | Sql::CompoundFieldAccess { root: left, .. }
        | Sql::MemberOf(sql::MemberOf { value: left, .. }) => Some(left),
        _ => None,
    }
}

/// What a tree with a [`left_operand`] does, and its other operands.
fn other_operands(tree: &sql::Expr) -> (Operator, impl Iterator<Item = &sql::Expr>) {
    use sql::Expr as Sql;
    let (mut first, mut many) = (None, Vec::new());
    let mut operator = Operator::Predicate;
    match tree {
        Sql::BinaryOp { op, right, .. } => {
            first = Some(&**right);
            operator = match op {
                BinaryOperator::Plus => Operator::Plus,
                BinaryOperator::Minus | BinaryOperator::Multiply => Operator::Arithmetic,
                BinaryOperator::StringConcat => Operator::Concat,
                BinaryOperator::Eq
                | BinaryOperator::Lt
                | BinaryOperator::And
                | BinaryOperator::Or
                | BinaryOperator::Xor => Operator::Predicate,
                _ => Operator::Other,
            };
        }
        Sql::In { target: InTarget::List(list), .. } => many.extend(list),
        Sql::Between { low, high, .. } => many.extend([&**low, &**high]),
        Sql::Like { pattern: other, .. }
        | Sql::ILike { pattern: other, .. }
        | Sql::SimilarTo { pattern: other, .. }
        | Sql::RLike { pattern: other, .. }
        | Sql::MemberOf(sql::MemberOf { array: other, .. }) => first = Some(&**other),
        Sql::AtTimeZone { time_zone, .. } => {
            (operator, first) = (Operator::Other, Some(&**time_zone))
        }
        Sql::Collate { .. } => operator = Operator::Other,
        Sql::JsonAccess { path, .. } => {
            operator = Operator::Access;
            many.extend(path.path.iter().filter_map(|step| match step {
                JsonPathElem::Bracket { key } | JsonPathElem::ColonBracket { key } => Some(key),
                JsonPathElem::Dot { .. } => None,
            }));
        }
        Sql::CompoundFieldAccess { access_chain, .. } => {
            operator = Operator::Access;
            for step in access_chain {
                match step {
                    AccessExpr::Dot(index) | AccessExpr::Subscript(Subscript::Index { index }) => {
                        many.push(index);
                    }
                    AccessExpr::Subscript(Subscript::Slice {
                        lower_bound,
                        upper_bound,
                        stride,
                    }) => {
                        many.extend([lower_bound, upper_bound, stride].into_iter().flatten());
                    }
                }
            }
        }
        _ => {}
    }
    (operator, first.into_iter().chain(many))
}
