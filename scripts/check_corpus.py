#!/usr/bin/env python3
"""Check that `fieldline parse` ($FIELDLINE) understands a corpus of real SQL, and never crashes."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import corpus


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder laid out as <dialect>/<project>/")
    parser.add_argument("--min-understood", type=float, default=0.995, metavar="RATE")
    parser.add_argument("--verbose", action="store_true", help="list what is not understood")
    args = parser.parse_args()

    total: Counter[str] = Counter()
    unknown: Counter[str] = Counter()
    crashed = False
    for dialect, folder in corpus.projects(args.corpus):
        try:
            statements = corpus.parse(folder, dialect)
        except corpus.Crash as crash:
            print(f"CRASH {folder}: {crash}")
            crashed = True
            continue
        total[dialect] += len(statements)
        for first, *_ in statements:
            if first["statement_type"] == "UNKNOWN":
                unknown[dialect] += 1
                if args.verbose:
                    print_errors(first)

    for dialect in total:
        print_rate(dialect, unknown[dialect], total[dialect])
    rate = print_rate("all", unknown.total(), total.total())
    if rate < args.min_understood:
        print(f"FAIL: at least {args.min_understood:.2%} must be understood")
    return int(crashed or rate < args.min_understood)


def print_errors(entry: corpus.Entry) -> None:
    for found in entry["diagnostics"]:
        if found["severity"] == "error":
            print(f"{entry['file']}:{found['line']}:{found['column']}: {found['message']}")


def print_rate(name: str, unknown: int, total: int) -> float:
    rate = (total - unknown) / total if total else 0.0
    print(f"{name:<10} {total - unknown:>6} of {total:>6} statements understood {rate:>8.2%}")
    return rate


if __name__ == "__main__":
    sys.exit(main())
