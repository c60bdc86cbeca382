#!/usr/bin/env python3
"""Time `fieldline parse` ($FIELDLINE) on awkward shapes of script, at two sizes ten times apart."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

ROUNDS = 5


def joined(count: int, separator: str, piece: str) -> str:
    """Repeat `piece` with `{i}` as its number and `{j}` as the next."""
    return separator.join(piece.format(i=i, j=i + 1) for i in range(count))


def columns(count: int) -> str:
    outer, inner = joined(count, ", ", "d{i}"), joined(count, ", ", "c{i} + 1 AS d{i}")
    return f"INSERT INTO t SELECT {outer} FROM (SELECT {inner} FROM s) x"


def chained_ctes(count: int) -> str:
    ctes = joined(count, ", ", "c{j} AS (SELECT a + 1 AS a, b FROM c{i} WHERE b > {i})")
    return f"WITH {ctes} SELECT * FROM c{count}"


def statements(count: int) -> str:
    return joined(count, ";\n", "CREATE TABLE t{j} AS SELECT a, b + 1 AS b FROM t{i}")


def procedure(count: int) -> str:
    step = "SELECT x + v INTO v FROM s; INSERT INTO t{i} (a) VALUES (v);"
    return f"CREATE PROCEDURE p IS v INT; BEGIN {joined(count, ' ', step)} END;"


# Each shape with its smaller size.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "columns": (1_000, columns),
    "chained CTEs": (250, chained_ctes),
    "UNION branches": (1_000, lambda n: joined(n, " UNION ALL ", "SELECT a, b FROM s{i}")),
    "ORs": (5_000, lambda n: "SELECT a FROM s WHERE " + joined(n, " OR ", "a = {i}")),
    "statements": (10_000, statements),
    "procedure steps": (1_000, procedure),
}


def cpu_milliseconds(script: Path) -> float:
    command = [os.environ.get("FIELDLINE", "fieldline"), "parse", str(script)]
    command += ["--jobs", "1", "--format", "json", "--quiet"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"fieldline ended with status {status}")
    return (usage.ru_utime + usage.ru_stime) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "shape.sql")
        for name, (size, make) in SHAPES.items():
            for count in (size, size * 10):
                script.write_text(make(count))
                times = sorted(cpu_milliseconds(script) for _ in range(ROUNDS))
                print(f"{count:>7} {name:<16} {times[ROUNDS // 2]:>7.0f} ms")


if __name__ == "__main__":
    main()
