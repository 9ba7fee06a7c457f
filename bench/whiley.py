#!/usr/bin/env python3
"""Measures verif on a Whiley corpus: a folder whose manifest.tsv has the columns path, set, expect and note.

  runs      runs test() in each program that has one, and compares the outcome with the label
  stripped  removes the loop invariants of each program that is proved with them, and verifies it again
  boogie    exports each legal program of the suite, and gives Boogie's verdicts and times beside verif's
"""

import argparse
import csv
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

OUTCOMES = {0: "passes", 1: "fails", 2: "is refused", 3: "is cut off"}
RUN_TIME_ERROR = re.compile(r"E7(0\d|1[0-3])")
COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
DO_LOOP_INVARIANT = re.compile(r"^([ \t]+while\b[^:\n]*?)(\s+where\b[^:\n]*)+$(?!\s*where\b)", re.MULTILINE)
LOOP_INVARIANT = re.compile(r"(?ms)^([ \t]+(?:while|for)\b(?:[^:]|::)*?)\s+where\b.*?:[ \t]*$")
CONTINUED_LINE = re.compile(r"(&&|\|\||==>| \|)[ \t]*\n\s*")


@dataclass
class Program:
    name: str
    file: Path
    group: str
    expect: str
    note: str

    def text(self) -> str:
        return self.file.read_text(encoding="utf-8", errors="replace")


def legal_programs(corpus: Path) -> list[Program]:
    with (corpus / "manifest.tsv").open(newline="", encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["expect"] != "invalid"]
    entries = [path / "main.whiley" if path.is_dir() else path for path in (corpus / row["path"] for row in rows)]
    return [Program(row["path"], file, row["set"], row["expect"], row["note"]) for row, file in zip(rows, entries)]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def timed(*command: str | Path) -> tuple[str, float]:
    start = time.perf_counter()
    return run(*command).stdout, time.perf_counter() - start


def print_counts(counts: Counter[str]) -> None:
    for description, count in sorted(counts.items()):
        print(f"{count:5}  {description}")


def runs(programs: list[Program], verif: Path) -> None:
    counts: Counter[str] = Counter()
    for program in programs:
        if program.expect != "wellformed" and re.search(r"method test\(\s*\)", program.text()):
            outcome = OUTCOMES.get(run(verif, "run", program.file, "-e", "test()").returncode, "crashes")
            noted = "fails" if RUN_TIME_ERROR.search(program.note) else "passes"
            counts[f"{program.expect}, upstream's run {noted}: {outcome}"] += 1
            if outcome != noted:
                print(program.name, outcome)
    print_counts(counts)


def stripped(programs: list[Program], verif: Path, corpus: Path, scratch: Path) -> None:
    counts: Counter[str] = Counter()
    for program in programs:
        text = CONTINUED_LINE.sub(r"\1 ", COMMENT.sub("", program.text()))
        bare = LOOP_INVARIANT.sub(r"\1:", DO_LOOP_INVARIANT.sub(r"\1", text))
        if bare == text or run(verif, "--no-infer", "--timeout", "30", program.file).returncode != 0:
            continue
        copy = scratch / program.file.name
        copy.write_text(bare, encoding="utf-8")
        arguments: list[str | Path] = ["--timeout", "30", "--lib", program.file.parent, "--lib", corpus, copy]
        if run(verif, *arguments).returncode != 0:
            outcome = "not proved"
        else:
            run(verif, "infer", "--write", *arguments)
            is_kept = run(verif, "--no-infer", *arguments).returncode == 0
            outcome = "proved, and with --no-infer once written" if is_kept else "proved, but not once written"
        counts[outcome] += 1
        if not outcome.startswith("proved, and"):
            print(program.name, outcome)
    print_counts(counts)


def boogie(programs: list[Program], verif: Path, flags: list[str], scratch: Path) -> None:
    counts: Counter[str] = Counter()
    ours, theirs = [], []
    export = scratch / "export.bpl"
    for program in programs:
        if not program.group.startswith("suite"):
            continue
        export.write_text(run(verif, "export", "--to", "boogie", program.file).stdout or "not exported")
        output, seconds = timed("boogie", "/nologo", "/timeLimit:5", *flags, export)
        summary = re.search(r"finished with \d+ verified, (.*)", output)
        verdict = "is ill-formed" if not summary else "is verified" if summary[1] == "0 errors" else "is not verified"
        counts[f"{program.expect}: the export {verdict}"] += 1
        if program.expect != "wellformed":
            theirs.append(seconds)
            ours.append(timed(verif, "--no-infer", "--no-cache", program.file)[1])
    print_counts(counts)
    for name, times in [("verif", ours), ("Boogie", theirs)]:
        print(f"{name}: median {1000 * statistics.median(times):.0f} ms, total {sum(times):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["runs", "stripped", "boogie"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verif", type=Path, default=Path("target/release/verif"))
    parser.add_argument("--every", type=int, default=1, help="only every N-th program")
    parser.add_argument("--boogie-z3", help="the Z3 that Boogie is to use")
    options = parser.parse_args()
    programs = legal_programs(options.corpus)[:: options.every]
    with tempfile.TemporaryDirectory() as scratch:
        if options.measure == "runs":
            runs(programs, options.verif)
        elif options.measure == "stripped":
            stripped(programs, options.verif, options.corpus, Path(scratch))
        else:
            flags = [f"/z3exe:{options.boogie_z3}"] if options.boogie_z3 else []
            boogie(programs, options.verif, flags, Path(scratch))


if __name__ == "__main__":
    main()
