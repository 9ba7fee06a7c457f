function half(int x) -> (int r)
ensures (2 * r) <= x: //~ refuted: postcondition
    return x / 2

function digit(int x) -> (int r)
requires x >= 0
ensures 0 <= r && r < 10:
    return x % 10

function ratio(int a, int b) -> int:
    return a / b //~ refuted: divisor

function power(int n) -> int:
    return 2 ** n //~ refuted: exponent

function shifted(byte b) -> (byte r)
ensures (r & 0b1000_0000) == 0b0: //~ refuted: postcondition
    return b >> 1
