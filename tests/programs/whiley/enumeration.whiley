// A type's constraint may read the constants of that type, directly or through a function.
final Colour RED = 0
final Colour BLUE = 1

property last() -> (int r):
    return BLUE

type Colour is (int c) where RED <= c && c <= last()

function other(Colour c) -> Colour:
    return c + BLUE //~ refuted: type constraint
