"""Table and column lineage according to sqlglot, in the shape that Fieldline reports.

sqlglot traces queries only, so each statement is first recast as the queries that fill its target.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import sqlglot
from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import build_scope, find_all_in_scope

Column = tuple[str, str]  # table, column
Edge = tuple[Column, Column]  # source, target
Schema = dict[str, dict[str, str]]  # by table: each column's type

DIALECTS = {"generic": "", "ansi": "", "flink": "spark"}
DOT = "__dot__"


class Unsupported(Exception):
    """sqlglot cannot read or trace the SQL."""


@dataclass
class Facts:
    sources: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)
    edges: set[Edge] = field(default_factory=set)


def analyze(sql: str, dialect: str, schema: Schema | None = None) -> list[Facts]:
    """Return the facts of each statement. Tables that the script declares join the schema."""
    dialect = DIALECTS.get(dialect, dialect)
    known = {name.lower(): columns for name, columns in (schema or {}).items()}
    try:
        return [statement(tree, dialect, known) for tree in sqlglot.parse(sql, dialect) if tree]
    except Exception as problem:  # sqlglot also fails with Python's own errors
        raise Unsupported(str(problem).partition("\n")[0][:100]) from problem


def statement(tree: exp.Expr, dialect: str, schema: Schema) -> Facts:
    if isinstance(tree, exp.Command | exp.MultitableInserts):
        raise Unsupported("the statement is not traced")
    is_dataset = isinstance(tree, exp.Create) and tree.kind in ("TABLE", "VIEW")
    if not is_dataset and not isinstance(tree, exp.Query | exp.DML):
        return Facts()
    into = tree.find(exp.Into)
    head = into.this if into else None if isinstance(tree, exp.Query) else tree.this
    table = head.find(exp.Table) if head else None
    target = table_name(table) if table else ""
    listed = column_names(head) if isinstance(head, exp.Schema) else []
    if isinstance(tree, exp.Create) and listed:
        schema[target.lower()] = dict.fromkeys(listed, "unknown")
    if isinstance(tree, exp.Insert) and not listed:
        listed = list(schema.get(target.lower(), ()))

    not_tables = {"dual", *(cte.alias.lower() for cte in tree.find_all(exp.CTE))}
    read = {table_name(it) for it in tree.find_all(exp.Table) if it is not table and it.name}
    facts = Facts({name for name in read if name.lower() not in not_tables}, {target} - {""})
    for query in queries(tree):
        for position, output, source in trace(query, dialect, schema):
            bound = position < len(listed) and output != "*"
            facts.edges.add((source, (target, listed[position] if bound else output)))
    return facts


def queries(tree: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(tree, exp.Update):
        start = tree.args.get("from_")
        yield selection(tree, assignments(tree), [tree.this, *([start.this] if start else [])])
    elif isinstance(tree, exp.Merge):
        for action in (when.args["then"] for when in tree.find_all(exp.When)):
            if isinstance(action, exp.Update):
                yield selection(tree, assignments(action), [tree.this, tree.args["using"]])
            elif isinstance(action, exp.Insert) and action.this and action.expression:
                pairs = zip(column_names(action.this), action.expression.expressions, strict=False)
                yield selection(tree, list(pairs), [tree.args["using"]])
    elif isinstance(query := tree if isinstance(tree, exp.Query) else tree.expression, exp.Query):
        query = query.unnest().copy()
        query.set("into", None)
        yield with_ctes(query, tree)


def assignments(update: exp.Update) -> list[tuple[str, exp.Expr]]:
    return [(it.left.name, it.right) for it in update.expressions if isinstance(it, exp.EQ)]


def selection(
    tree: exp.Expr, outputs: list[tuple[str, exp.Expr]], tables: list[exp.Expr]
) -> exp.Expr:
    query = exp.select(*(exp.alias_(exp.paren(value), name) for name, value in outputs))
    query = query.from_(tables[0].copy())
    for table in tables[1:]:
        query = query.join(exp.Join(this=table.copy()))
    return with_ctes(query, tree)


def with_ctes(query: exp.Expr, tree: exp.Expr) -> exp.Expr:
    if (ctes := tree.args.get("with_")) and not query.args.get("with_"):
        query.set("with_", ctes.copy())
    return query


def trace(query: exp.Expr, dialect: str, schema: Schema) -> Iterator[tuple[int, str, Column]]:
    """Yield the position and name of each output, with each base column that feeds it."""
    flatten_names(query)
    if not any(it.name.lower().replace(DOT, ".") in schema for it in query.find_all(exp.Table)):
        claim_columns(query)
    flat: dict[str, object] = {name.replace(".", DOT): it for name, it in schema.items()}
    prepare = partial(
        qualify, dialect=dialect, schema=flat, validate_qualify_columns=False, identify=False
    )
    try:
        query = prepare(query.copy())
    except OptimizeError:  # without a schema, a name could be an alias or a column
        query = prepare(query, expand_alias_refs=False)
    if not isinstance(query, exp.Query):
        return
    scope = build_scope(query)
    for position, output in enumerate(query.named_selects):
        root = lineage(output, query, {}, dialect=dialect, scope=scope, copy=False)
        for node in root.walk():
            for leaf in node.downstream:
                if isinstance(leaf.expression, exp.Table):
                    # A column that is read through a star keeps the name that was asked for.
                    name = (node if leaf.name == "*" else leaf).name.rpartition(".")[2]
                    name = output if name.isdigit() else name  # a position in a UNION of stars
                    base = leaf.expression.name.lower().replace(DOT, ".")
                    yield position, output, (base, name.strip('"`[]'))


def flatten_names(query: exp.Expr) -> None:
    """Make every table's name one word, since sqlglot wants a schema's tables at one depth."""
    for table in query.find_all(exp.Table):
        if len(table.parts) > 1:
            name = table_name(table)
            table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
            table.set("this", exp.to_identifier(name.lower().replace(".", DOT), quoted=False))
            table.set("db", None)
            table.set("catalog", None)
    aliases = {table.alias_or_name for table in query.find_all(exp.Table)}
    for column in query.find_all(exp.Column):
        if column.db and column.table in aliases:
            column.set("db", None)
            column.set("catalog", None)


def claim_columns(query: exp.Expr) -> None:
    """Give a SELECT's bare columns to its only table, which sqlglot needs a schema to do."""
    for select in query.find_all(exp.Select):
        start = select.args.get("from_")
        if not start or select.args.get("joins") or not start.this.alias_or_name:
            continue
        views = select.args.get("laterals") or []
        made = {name.lower() for view in views for name in view.alias_column_names}
        source = start.this.args["alias"].this if start.this.alias else start.this.this
        for part in [*select.expressions, *views, select.args.get("where")]:
            for column in list(find_all_in_scope(part, exp.Column)) if part else []:
                if not column.table and column.name.lower() not in made:
                    column.set("table", source.copy())


def table_name(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts)


def column_names(columns: exp.Expr) -> list[str]:
    kinds = (exp.Identifier, exp.Column, exp.ColumnDef)
    return [it.name for it in columns.expressions if isinstance(it, kinds)]
