#!/usr/bin/env python3
"""Looks for wrong verdicts on mutants of a Whiley corpus: a folder whose manifest.tsv has the columns path and expect.

Each mutant is given to the prover alone, and to testing alone. It is kept and reported if one refutes what the other
proves, if a counterexample does not replay, or if verif fails. Exits 1 if there is such a mutant.
"""

import argparse
import csv
import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

SWAPS = [
    (" < ", " <= "), (" <= ", " < "), (" > ", " >= "), (" >= ", " > "), (" == ", " != "), (" != ", " == "),
    (r" \+ ", " - "), (" - ", " + "), (r"\b0\b", "1"), (r"\b1\b", "0"), (r"\b1\b", "2"), ("&&", "||"), (r"\|\|", "&&"),
    (r"\ball\b", "some"), (r"\bsome\b", "all"), (r"\btrue\b", "false"),
    (r"\bp\b", "q"), (r"\bx\b", "y"), (r"\bi\b", "(i+1)"),
    (r"\n\s*(requires|where) [^\n:]*(?=[\n:])", ""), (r"\n +[^\n:]* = [^\n]*(?=\n)", ""),
]
HAS_CLAIMS = re.compile(r"\b(requires|ensures|where|assert)\b")
PROVER = ["verify", "--engine", "smt", "--engine", "houdini"]
TESTS = ["qc", "--budget", "0.15", "--strategy", "finite", "--strategy", "fixed", "--strategy", "random"]


def sources(corpus: Path) -> list[str]:
    with (corpus / "manifest.tsv").open(newline="", encoding="utf-8") as manifest:
        paths = [corpus / row["path"] for row in csv.DictReader(manifest, delimiter="\t") if row["expect"] != "invalid"]
    texts = (path.read_text(encoding="utf-8", errors="replace") for path in paths if path.is_file())
    return [re.sub(r"//[^\n]*", "", text) for text in texts if HAS_CLAIMS.search(text)]


def mutate(text: str, chance: random.Random) -> str:
    for _ in range(chance.choice([1, 1, 2])):
        sites = [(match, new) for old, new in SWAPS for match in re.finditer(old, text)]
        if sites:
            match, new = chance.choice(sites)
            text = text[: match.start()] + new + text[match.end() :]
    return text.replace("assume ", "assert ") if chance.random() < 0.5 else text


def faults(verif: Path, mutant: Path, flags: list[str], counts: Counter[str]) -> list[str]:
    reports: list[Any] = []
    for command in [PROVER, TESTS]:
        done = subprocess.run([verif, *command, mutant, "--format", "json", *flags], capture_output=True, check=False)
        if done.returncode not in range(4):
            return [f"{command[0]} exits {done.returncode}"]
        reports.append(json.loads(done.stdout))
        if reports[0]["verdict"] == "invalid":
            return []
    counts["legal mutants"] += 1
    found = []
    for proof, test in zip(reports[0]["obligations"], reports[1]["obligations"]):
        counts["obligations proved"] += proof["status"] == "proved"
        counts["obligations refuted by tests"] += test["status"] == "refuted"
        if {proof["status"], test["status"]} == {"proved", "refuted"}:
            found.append(f"line {proof['line']} is both proved and refuted")
        for replay in (o["counterexample"]["replay"] for o in [proof, test] if o["status"] == "refuted"):
            if subprocess.run([verif, *replay], capture_output=True, check=False).returncode != 1:
                found.append(f"line {proof['line']} does not replay")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verif", type=Path, default=Path("target/release/verif"))
    parser.add_argument("--keep", type=Path, default=Path("target/mutants"), help="where faulty mutants are left")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-infer", action="store_true")
    options = parser.parse_args()
    flags = ["--timeout", "3", "--lib", str(options.corpus), *(["--no-infer"] if options.no_infer else [])]
    texts, chance = sources(options.corpus), random.Random(options.seed)
    counts: Counter[str] = Counter(faulty=0)
    options.keep.mkdir(parents=True, exist_ok=True)
    for number in range(options.count):
        mutant = options.keep / f"mutant_{options.seed}_{number}.whiley"
        mutant.write_text(mutate(chance.choice(texts), chance), encoding="utf-8")
        if found := faults(options.verif, mutant, flags, counts):
            counts["faulty"] += 1
            print(f"{mutant}: {'; '.join(found)}", flush=True)
        else:
            mutant.unlink()
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    sys.exit(counts["faulty"] > 0)


if __name__ == "__main__":
    main()
