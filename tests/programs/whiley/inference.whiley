function search(int[] xs, int x) -> (bool found)
ensures found <==> some { k in 0..|xs| | xs[k] == x }:
    int i = 0
    found = false
    while i < |xs| && !found:
        found = xs[i] == x
        i = i + 1
    return found

function maximum(int[] xs) -> (int r)
requires |xs| > 0
ensures all { k in 0..|xs| | xs[k] <= r }
ensures some { k in 0..|xs| | xs[k] == r }:
    int best = xs[0]
    for i in 1..|xs|:
        if xs[i] > best:
            best = xs[i]
    return best

function fill(int[] xs, int x) -> (int[] r)
ensures |r| == |xs| && all { k in 0..|r| | r[k] == x }:
    int[] ys = xs
    int i = |xs|
    while i > 0:
        i = i - 1
        ys[i] = x
    return ys

function reverse(int[] xs) -> (int[] r)
ensures |r| == |xs| && all { k in 0..|xs| | r[k] == xs[(|xs| - k) - 1] }:
    int[] ys = xs
    int low = 0
    int high = |xs| - 1
    while low < high:
        ys[low], ys[high] = ys[high], ys[low]
        low = low + 1
        high = high - 1
    return ys

function binary_search(int[] xs, int x) -> (bool found)
requires all { a in 0..|xs|, b in 0..|xs| | a <= b ==> xs[a] <= xs[b] }
ensures found <==> some { k in 0..|xs| | xs[k] == x }:
    int low = 0
    int high = |xs|
    while low < high:
        int middle = (low + high) / 2
        if xs[middle] < x:
            low = middle + 1
        else if xs[middle] > x:
            high = middle
        else:
            return true
    return false

function triangle(int n) -> (int r)
requires n >= 0
ensures (2 * r) == (n * (n + 1)):
    int i = 0
    int s = 0
    while i < n:
        i = i + 1
        s = s + i
    return s

function position(int[] xs, int x) -> int:
    for i in 0..|xs|:
        if xs[i] == x:
            return i
    return -1

function uses_position(int[] xs, int x) -> (int r)
ensures r == x:
    int at = position(xs, x)
    if at >= 0:
        return xs[at]
    return x
