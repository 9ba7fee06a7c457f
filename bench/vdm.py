#!/usr/bin/env python3
"""Reads the JSON reports that `score --reports` has kept for a VDM corpus.

  table CORPUS REPORTS   counts obligations by dialect, status and method, for verif and for VDMJ
  clashes PROOFS TESTS   lists what is proved in one folder of reports and refuted in another
"""

import argparse
import csv
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

DIALECTS = {"sl": "VDM-SL", "pp": "VDM++", "rt": "VDM-RT"}
VDMJ_ORDER = ["provable", "failed", "maybe", "unchecked", "timeout"]
VERIF_ORDER = ["proved", "refuted", "unproved", "unknown"]

# By status, method and dialect.
Counts = Counter[tuple[str, str, str]]


def obligations(reports: Path) -> dict[str, list[dict[str, Any]]]:
    """By the name of the specification, such as `sl/hotel`."""
    paths = sorted(reports.glob("vdm/*/*.json"))
    return {f"{p.parent.name}/{p.stem}": json.loads(p.read_text(encoding="utf-8"))["obligations"] for p in paths}


def print_rows(tool: str, counts: Counts, order: list[str]) -> None:
    def row(label: str, status: str | None, method: str | None) -> None:
        cells = [
            sum(n for key, n in counts.items() if status in (None, key[0]) and method in (None, key[1]) and key[2] == d)
            for d in DIALECTS
        ]
        figures = [f"{n:,}" for n in [*cells, sum(cells)]]
        print("|", " | ".join([label, *figures, f"{100 * sum(cells) / counts.total():.1f}%"]), "|")

    row(f"**{tool}**", None, None)
    for status in order:
        row(status, status, None)
        for method in sorted({method for own, method, _ in counts if own == status and method}):
            row(f"… {method}", status, method)


def table(corpus: Path, reports: Path) -> int:
    with (corpus / "obligations.tsv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = obligations(reports)
    shared = found.keys() & {row["spec"] for row in rows}
    theirs: Counts = Counter(
        (row["status"], row["by"] if row["status"] == "provable" else "", row["spec"][:2])
        for row in rows
        if row["spec"] in shared
    )
    ours: Counts = Counter()
    for spec in shared:
        for each in found[spec]:
            method = each["by"] if each["status"] == "proved" else "unmodelled" * (each["kind"] == "unmodelled")
            ours[each["status"], method, spec[:2]] += 1
    print("| |", " | ".join(DIALECTS.values()), "| all | share |\n|---|---|---|---|---|---|")
    print("| specifications |", " | ".join(str(sum(s[:2] == d for s in shared)) for d in DIALECTS), f"| {len(shared)} | |")
    print_rows("verif", ours, VERIF_ORDER)
    print_rows("VDMJ", theirs, VDMJ_ORDER)
    return 0


def clashes(proofs: Path, tests: Path) -> int:
    tested, proved, both = obligations(tests), 0, 0
    for spec, found in obligations(proofs).items():
        for proof, test in zip(found, tested[spec], strict=True):
            proved += proof["status"] == "proved"
            if (proof["status"], test["status"]) == ("proved", "refuted"):
                both += 1
                print(f"{spec} {Path(proof['file']).name}:{proof['line']} {proof['kind']}")
    print(f"{proved:,} proved, of which {both} are refuted by tests")
    return int(both > 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["table", "clashes"])
    parser.add_argument("folders", type=Path, nargs=2)
    options = parser.parse_args()
    return table(*options.folders) if options.job == "table" else clashes(*options.folders)


if __name__ == "__main__":
    sys.exit(main())
