package whiley.lang

import std.math

public function abs(int x) -> (int r)
ensures r >= 0 && (r == x || r == -x):
    return math.abs(x)

public function max(int a, int b) -> (int r)
ensures a <= r && b <= r && (r == a || r == b):
    return math.max(a, b)

public function min(int a, int b) -> (int r)
ensures r <= a && r <= b && (r == a || r == b):
    return math.min(a, b)
