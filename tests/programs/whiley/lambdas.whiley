function divider(int d) -> (function(int)->(int) f)
requires d > 0:
    return &(int x -> x / d)

function careless(int d) -> (function(int)->(int) f):
    return &(int x -> x / d) //~ refuted: divisor

function use(int d) -> int:
    function(int)->(int) f = careless(d)
    return f(1)

function apply(function(int)->(int) f, int x) -> (int r)
ensures r == f(x):
    return f(x)

function known(int x) -> (int r)
ensures r == x + 1:
    return apply(&(int y -> y + 1), x)

function any_function(function(int)->(int) f) -> (int r)
ensures r >= 0: //~ refuted: postcondition
    return f(0)

function first<T>(T[] items, T other) -> (T r)
requires |items| > 0
ensures r != other: //~ refuted: postcondition
    return items[0]
