// Neither a definition that never returns nor a contract that cannot be met proves anything where it is not called.
property liar(int x) -> (bool r):
    return !liar(x)

function never(int x) -> (int r)
ensures false:
    return never(x)

function only_one_branch_diverges(int x) -> (int r)
ensures r == 0: //~ refuted: postcondition
    if x == 41:
        return never(x)
    else if x == 42 && liar(x):
        return 0
    return x

function a_search_stops_at_its_first_failure(int n) -> (int r)
requires n > 1:
    assert all { i in 0..n | i > 0 && never(i) == 0 } //~ refuted: assertion
    return 0

property total(int[] xs, int n) -> (int r)
requires 0 <= n && n <= |xs|:
    if n == 0:
        return 0
    else:
        return total(xs, n - 1) + xs[n - 1]

function sum(int[] xs) -> (int r)
ensures r == total(xs, |xs|):
    int s = 0
    for i in 0..|xs|:
        s = s + xs[i]
    return s

type Node is &{ int data, null|Node next }

variant unchanged(null|Node l)
where l is Node ==> (l->data == old(l->data) && unchanged(l->next))

method looks(null|Node l)
ensures unchanged(l):
    skip

method writes(Node l)
ensures unchanged(l): //~ refuted: postcondition
    null|Node next = l->next
    if next is Node:
        next->data = 1
