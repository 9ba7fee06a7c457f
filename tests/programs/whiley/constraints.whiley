type nat is (int n) where n >= 0
type Span is { nat low, nat high } where low <= high
type Headed is (int[] items) where items[0] > 0 //~ refuted: index

final nat LIMIT = 10 - 11 //~ refuted: type constraint

function shift(Span s, nat by) -> Span:
    s.low, s.high = s.low + by, s.high + by
    return s

function shift_in_two_steps(Span s, nat by) -> Span:
    s.low = s.low + by //~ refuted: type constraint
    s.high = s.high + by
    return s

function width(Span s) -> nat:
    return s.high - s.low
