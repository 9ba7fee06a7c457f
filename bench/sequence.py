#!/usr/bin/env python3
"""Print a correct IMP program of LOOPS loops in sequence, with about 100 statements for each."""

import argparse
import random
from collections.abc import Callable, Iterator


def shared(k: int, chance: random.Random) -> Iterator[str]:
    """Ten variables that every block updates, and a sum that every loop adds to."""
    if k == 0:
        yield from ["assume (n >= 0)", "s := 0", *(f"x{j} := {j}" for j in range(10))]
    for _ in range(94):
        yield f"x{chance.randrange(10)} := x{chance.randrange(10)} + {chance.randrange(5)}"
    yield from ["i := 0", "while (i < n) i := i + 1; s := s + 1 endwhile"]
    yield f"assert (x{k % 10} >= 0 and s == {k + 1} * n)"


def separate(k: int, _: random.Random) -> Iterator[str]:
    """Each block has its own input and its own variables."""
    yield from [f"assume (n{k} >= 0)", f"v{k}_0 := n{k}", *(f"v{k}_{j} := v{k}_{j - 1} + 1" for j in range(1, 93))]
    yield from [f"i{k} := 0", f"s{k} := 0", f"while (i{k} < n{k}) i{k} := i{k} + 1; s{k} := s{k} + 2 endwhile"]
    yield f"assert (s{k} == 2 * n{k} and v{k}_92 > i{k})"


def branching(k: int, chance: random.Random) -> Iterator[str]:
    """Each loop's body is 32 conditionals over eight variables."""
    if k == 0:
        yield from (f"x{j} := 0" for j in range(8))
    pairs = [(chance.randrange(8), chance.randrange(8)) for _ in range(32)]
    body = "; ".join(f"if (x{a} <= x{b}) x{a} := x{a} + 2 else x{b} := x{b} + 1 endif" for a, b in pairs)
    yield from ["i := 0", f"while (i < n) i := i + 1; {body} endwhile", f"assert (x{k % 8} >= 0)"]


def wide(k: int, _: random.Random) -> Iterator[str]:
    """A hundred related variables, all live in every loop."""
    if k == 0:
        yield from (f"x{j} := a + {j}" for j in range(100))
    yield from (f"x{j} := x{j} + 1" for j in range(95))
    yield from ["i := 0", f"while (i < 10) i := i + 1; x{k % 100} := x{k % 100} + 1 endwhile"]
    yield f"assert ({' + '.join(f'x{j}' for j in range(100))} >= 100 * a)"


SHAPES: dict[str, Callable[[int, random.Random], Iterator[str]]] = {
    shape.__name__: shape for shape in (shared, separate, branching, wide)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("loops", type=int, nargs="?", default=100)
    options = parser.parse_args()
    chance = random.Random(1)
    for k in range(options.loops):
        for statement in SHAPES[options.shape](k, chance):
            print(f"{statement};")


if __name__ == "__main__":
    main()
