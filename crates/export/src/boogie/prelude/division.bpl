// Division that rounds towards zero. Boogie's own `div` and `mod` are Euclidean.
function {:inline} Int.quot(a: int, b: int): int { if 0 <= a then a div b else -((-a) div b) }
function {:inline} Int.rem(a: int, b: int): int { if 0 <= a then a mod b else -((-a) mod b) }
