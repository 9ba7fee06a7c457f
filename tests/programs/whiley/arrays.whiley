function last(int[] items) -> int:
    return items[|items| - 1] //~ refuted: index

function zeros(int n) -> int[]:
    return [0; n] //~ refuted: length

property ascending(int[] items) -> bool:
    return all { i in 1..|items| | items[i - 1] < items[i] } //~ refuted: range

function swap_twice(int[] items, int i, int j) -> (int[] r)
requires 0 <= i && i < j && j < |items|
ensures r == items:
    items[i], items[j] = items[j], items[i]
    items[i], items[j] = items[j], items[i]
    return items
