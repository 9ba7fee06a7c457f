// A run that reads a constant outside its type fails there, and not later where a proof has relied on the type.
type Pair is (int[] items) where |items| == 2

final Pair BROKEN = [1] //~ refuted: type constraint

function second(Pair pair) -> int:
    return pair[1]

function use() -> int:
    return second(BROKEN)
