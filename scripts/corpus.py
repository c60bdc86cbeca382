"""Runs `fieldline parse` ($FIELDLINE) over a corpus laid out as <dialect>/<project>/."""

import json
import os
import subprocess
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

Entry = dict[str, Any]  # one item of the output's "statements"

TIMEOUT_S = 600


class Crash(Exception):
    """The command died, hung or printed something that is not JSON."""


def projects(corpus: Path) -> Iterator[tuple[str, Path]]:
    """Yield each project's dialect and folder."""
    for folder in sorted(corpus.glob("*/*")):
        if folder.is_dir():
            yield folder.parent.name, folder


def parse(path: Path | str, dialect: str, sql: str = "") -> list[list[Entry]]:
    """Return the entries of each statement: one for each of its targets. `-` reads `sql`."""
    command = [os.environ.get("FIELDLINE", "fieldline"), "parse", str(path)]
    command += ["--dialect", dialect, "--format", "json", "--quiet"]
    try:
        done = subprocess.run(command, input=sql.encode(), capture_output=True, timeout=TIMEOUT_S)
        if done.returncode not in (0, 1):
            message = done.stderr.decode(errors="replace").strip()[-500:]
            raise Crash(f"exit code {done.returncode}: {message}")
        entries: list[Entry] = json.loads(done.stdout)["statements"]
    except (OSError, subprocess.TimeoutExpired, ValueError) as problem:
        raise Crash(str(problem)) from problem
    statements = groupby(entries, lambda entry: (entry["file"], entry["span"], entry["sql_hash"]))
    return [list(group) for _, group in statements]
