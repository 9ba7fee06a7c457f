#!/usr/bin/env python3
"""A strategy that tries numbers around the powers of two, alone and within other values.

    verif qc --strategy-command examples/strategies/powers.py FILE

verif writes one line of JSON for each definition, and reads one line back. docs/quickcheck.md has the protocol.
"""

from __future__ import annotations

import json
import sys
from itertools import cycle, islice
from typing import Any, Dict

# A description of a type. Its "kind" says which other keys it has.
Type = Dict[str, Any]

NUMBERS = [sign * (2**power + offset) for power in (7, 8, 15, 16, 31, 32, 63, 64) for offset in (-1, 0) for sign in (1, -1)]

# How many named types deep a value may go, as types can be recursive.
DEPTH = 4


def values(of: Type, named: dict[str, Type], depth: int = DEPTH) -> list[object]:
    """Candidates for one type. verif drops those that are not of the type, so they need not all fit."""
    kind = of["kind"]
    if kind in ("int", "real"):
        return list(NUMBERS)
    if kind == "bool":
        return [False, True]
    if kind == "char":
        return ["a"]
    if kind == "constant":
        return [of["value"]]
    if kind in ("seq", "set"):
        return [[], *([item] for item in values(of["element"], named, depth))]
    if kind == "map":
        return [[], *([pair] for pair in side_by_side([values(of[part], named, depth) for part in ("key", "value")]))]
    if kind == "record":
        fields = of["fields"]
        return [dict(zip(fields, row)) for row in side_by_side([values(f, named, depth) for f in fields.values()])]
    if kind == "union":
        return [value for alternative in of["alternatives"] for value in values(alternative, named, depth)][:100]
    if kind == "constrained":
        return values(of["base"], named, depth)
    if kind == "named" and depth > 0:
        return values(named[of["id"]], named, depth - 1)
    return []


def side_by_side(lists: list[list[object]]) -> list[tuple[object, ...]]:
    """One item from each list, until the longest is used up. The shorter ones start again."""
    return list(islice(zip(*map(cycle, lists)), max(map(len, lists), default=0)))


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        lists = [values(bind["type"], request["types"]) for bind in request["binds"]]
        print(json.dumps({"values": lists}), flush=True)


if __name__ == "__main__":
    main()
