type nat is (int n) where n >= 0

function pair<T>(T a, T b) -> (T[] r)
ensures |r| == 2 && r[0] == a && r[1] == b:
    return [a, b]

function smaller(nat a, nat b) -> (nat r)
ensures r <= a && r <= b:
    nat[] both = pair(a, b)
    if both[0] < both[1]:
        return both[0]
    return both[1]

function first<T>(T[] items) -> T:
    return items[0] //~ refuted: index

function twice(function(int)->(nat) f, int x) -> nat:
    return f(f(x))

function successor() -> function(nat)->(nat):
    return &(nat n -> n + 1)
