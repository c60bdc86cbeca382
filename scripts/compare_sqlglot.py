#!/usr/bin/env python3
"""Compare `fieldline parse` ($FIELDLINE) with sqlglot, to find lineage that deserves a second look.

Neither side is the truth: read each disagreement.
"""

import argparse
import importlib.util
import logging
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import corpus
import sqlglot_lineage
from sqlglot_lineage import Edge, Facts, Unsupported

MOVES_DATA = {"INSERT", "CREATE_TABLE_AS", "CREATE_VIEW", "SELECT_INTO", "UPDATE", "MERGE"}
SHOWN_ITEMS = 4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("corpus", help="list disagreements, grouped by kind")
    command.add_argument("corpus", type=Path, help="a folder laid out as <dialect>/<project>/")
    command.add_argument("--dialect", help="only this dialect's projects")
    command.add_argument("--examples", type=int, default=5, help="statements shown for each kind")
    command.set_defaults(run=compare_corpus)
    command = commands.add_parser("score", help="score sqlglot on JSON Lines case files")
    command.add_argument("scorer", type=Path, help="the score.py that defines the case format")
    command.add_argument("files", type=Path, nargs="+", metavar="CASES.jsonl")
    command.add_argument("--verbose", action="store_true", help="print each failing case")
    command.set_defaults(run=score_cases)
    args = parser.parse_args()
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    try:
        args.run(args)
    except (OSError, corpus.Crash) as problem:
        parser.error(str(problem))
    return 0


def compare_corpus(args: argparse.Namespace) -> None:
    tally: Counter[str] = Counter()
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for dialect, folder in corpus.projects(args.corpus):
        if args.dialect not in (None, dialect):
            continue
        for place, sql in data_statements(folder, dialect):
            try:
                theirs = sqlglot_lineage.analyze(sql, dialect)
            except Unsupported:
                tally["not read by sqlglot"] += 1
                continue
            # Each side sees the statement alone, so that neither knows more than the other.
            found = dict(differences(merge(ours(sql, dialect)), merge(theirs)))
            tally["differ" if found else "agree"] += 1
            for kind, items in found.items():
                more = f" (+{len(items) - SHOWN_ITEMS})" if len(items) > SHOWN_ITEMS else ""
                shown = "; ".join(sorted(items)[:SHOWN_ITEMS])
                groups[kind, f"{dialect}/{folder.name}"].append(f"{place}  {shown}{more}")
    for (kind, project), lines in sorted(groups.items()):
        print(f"\n{kind}, in {project}: {len(lines)}")
        print("\n".join(f"  {line}" for line in lines[: args.examples]))
    print("\nStatements:", ", ".join(f"{number} {name}" for name, number in sorted(tally.items())))


def data_statements(folder: Path, dialect: str) -> Iterator[tuple[str, str]]:
    """Yield the place and text of each distinct statement that moves data between tables."""
    seen: set[str] = set()
    file, text = "", b""
    for first, *_ in corpus.parse(folder, dialect):
        moves = first["statement_type"] in MOVES_DATA and first["source_tables"]
        if not moves or first["sql_hash"] in seen:
            continue
        seen.add(first["sql_hash"])
        if first["file"] != file:
            # Spans count bytes of the decoded text.
            file = first["file"]
            text = Path(file).read_bytes().decode("utf-8-sig", errors="replace").encode()
        start, end = first["span"]
        yield f"{Path(file).relative_to(folder)}:{first['line']}", text[start:end].decode()


def ours(sql: str, dialect: str) -> Iterator[Facts]:
    for entries in corpus.parse("-", dialect, sql):
        for entry in entries:
            target = entry["target_table"] or ""
            edges = {
                (
                    (edge["source_table"] or "", edge["source_column"]),
                    (target, edge["target_column"]),
                )
                for edge in entry["column_lineages"]
            }
            yield Facts(set(entry["source_tables"]), {target} - {""}, edges)


def merge(statements: Iterable[Facts]) -> Facts:
    """All the facts in one spelling, without undecided edges or a target among the sources."""
    total = Facts()
    for facts in statements:
        total.sources.update(map(spell, facts.sources))
        total.targets.update(map(spell, facts.targets))
        total.edges.update(
            ((spell(table), spell(column)), (spell(target), spell(output)))
            for (table, column), (target, output) in facts.edges
            if table
        )
    total.sources -= total.targets
    return total


def spell(name: str) -> str:
    """Drop what only differs by convention: case, placeholder marks, and generated names."""
    return re.sub(r"^_col_(?=\d+$)", "_c", re.sub(r"[${}@:&#]", "", name.lower()))


def differences(mine: Facts, theirs: Facts) -> Iterator[tuple[str, set[str]]]:
    """Yield each kind of disagreement. Where tables differ, their edges would only repeat it."""
    tables = {
        "source only in fieldline": mine.sources - theirs.sources,
        "source only in sqlglot": theirs.sources - mine.sources,
        "target only in fieldline": mine.targets - theirs.targets,
        "target only in sqlglot": theirs.targets - mine.targets,
    }
    kinds = tables if any(tables.values()) else edge_differences(mine.edges, theirs.edges)
    yield from ((kind, items) for kind, items in kinds.items() if items)


def edge_differences(mine: set[Edge], theirs: set[Edge]) -> dict[str, set[str]]:
    kinds: defaultdict[str, set[str]] = defaultdict(set)
    for side, extra, other in (("fieldline", mine, theirs), ("sqlglot", theirs, mine)):
        outputs = {output for _, output in other}
        for (table, column), output in extra - other:
            kind = "star" if column == "*" else "edge" if output in outputs else "output"
            kinds[f"{kind} only in {side}"].add(f"{table}.{column} -> {output[1]}")
    return kinds


def score_cases(args: argparse.Namespace) -> None:
    scorer = load_module(args.scorer)

    def analyze(case: dict[str, Any]) -> list[object]:
        try:
            statements = sqlglot_lineage.analyze(case["sql"], case["dialect"], case.get("schema"))
        except Unsupported as problem:
            raise scorer.NoAnswer(str(problem)) from None
        return [scorer.Lineage(facts.sources, facts.targets, facts.edges) for facts in statements]

    cases = [case for path in args.files for case in scorer.load(path)]
    print(scorer.score(cases, analyze, args.verbose))


def load_module(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if spec is None or spec.loader is None:
        raise OSError(f"{path} is not a Python module")
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if __name__ == "__main__":
    sys.exit(main())
