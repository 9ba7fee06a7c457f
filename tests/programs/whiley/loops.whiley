function count(int n) -> (int r)
requires n >= 0
ensures r == n:
    r = 0
    for i in 0..n where r == i:
        r = r + 1
    return r

function at_least_once(int n) -> (int r)
ensures r >= 1:
    r = 0
    do:
        r = r + 1
    while r < n where r >= 1
    return r

function left_early(int n) -> int:
    int i = 0
    while i < n where i >= 0:
        i = -1
        break
    assert i >= 0 //~ refuted: assertion
    return i

function continued(int n) -> int:
    int even = 0
    for i in 0..3 where (even % 2) == 0: //~ refuted: invariant preserved
        even = even + 1
        if i == n:
            continue
        even = even + 1
    return even
