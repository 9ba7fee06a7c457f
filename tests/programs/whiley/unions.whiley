type nat is (int n) where n >= 0
type Tree is null | { nat weight, Tree left, Tree right }

function weight(Tree t) -> nat:
    if t is null:
        return 0
    return t.weight + weight(t.left) + weight(t.right)

function sign(int|null x) -> int:
    if x is nat:
        return 1
    else if x is null:
        return 0
    fail //~ refuted: unreachable

function same({int x, ...} a, {int x, ...} b)
requires a.x == b.x && a is {int x} && b is {int x}:
    assert a == b
