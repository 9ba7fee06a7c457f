package std

public function abs(int x) -> (int r)
ensures r >= 0
ensures r == x || r == -x:
    return max(x, -x)

public function max(int a, int b) -> (int r)
ensures a <= r && b <= r
ensures r == a || r == b:
    if a < b:
        return b
    return a

public function min(int a, int b) -> (int r)
ensures r <= a && r <= b
ensures r == a || r == b:
    if b < a:
        return b
    return a

public function pow(int base, int exponent) -> (int r)
requires exponent >= 0
ensures r == base ** exponent:
    return base ** exponent

// The square root, rounded down.
public function isqrt(int x) -> (int r)
requires x >= 0
ensures r >= 0
ensures (r * r) <= x && x < ((r + 1) * (r + 1)):
    int low = 0
    int high = x + 1
    while (low + 1) < high
    where 0 <= low && low < high
    where (low * low) <= x && x < (high * high):
        int middle = (low + high) / 2
        if (middle * middle) <= x:
            low = middle
        else:
            high = middle
    return low
