package std

import uint from std::integer

// Both arrays reach `end`, and agree from `start` up to it.
public property equals<T>(T[] a, T[] b, int start, int end) -> (bool r):
    return equals(a, start, b, start, end - start)

// Both arrays have a stretch of this length at their given start, and the two are the same.
public property equals<T>(T[] a, int a_start, T[] b, int b_start, int length) -> (bool r):
    if length <= 0:
        return true
    else if a_start < 0 || b_start < 0 || (a_start + length) > |a| || (b_start + length) > |b|:
        return false
    else:
        return all { k in 0..length | a[a_start + k] == b[b_start + k] }

public property contains<T>(T[] items, T item, int start, int end) -> (bool r):
    return some { k in 0..|items| | start <= k && k < end && items[k] == item }

// No two of the elements before `end` are the same.
public property unique_elements<T>(T[] items, int end) -> (bool r):
    return all { j in 0..|items|, k in 0..j | j < end ==> items[j] != items[k] }

public function first_index_of<T>(T[] items, T item) -> (uint|null index)
ensures index is uint ==> index < |items| && items[index] == item && all { k in 0..index | items[k] != item }
ensures index is null ==> all { k in 0..|items| | items[k] != item }:
    return first_index_of(items, item, 0)

public function first_index_of<T>(T[] items, T item, uint start) -> (uint|null index)
requires start <= |items|
ensures index is uint ==> start <= index && index < |items| && items[index] == item
ensures index is uint ==> all { k in start..index | items[k] != item }
ensures index is null ==> all { k in start..|items| | items[k] != item }:
    for i in start..|items| where all { k in start..i | items[k] != item }:
        if items[i] == item:
            return (uint) i
    return null

public function last_index_of<T>(T[] items, T item) -> (uint|null index)
ensures index is uint ==> index < |items| && items[index] == item
ensures index is uint ==> all { k in (index + 1)..|items| | items[k] != item }
ensures index is null ==> all { k in 0..|items| | items[k] != item }:
    uint end = |items|
    while end > 0 where end <= |items| && all { k in end..|items| | items[k] != item }:
        end = end - 1
        if items[end] == item:
            return end
    return null

public function replace_all<T>(T[] items, T before, T after) -> (T[] r)
ensures |r| == |items|
ensures all { k in 0..|r| | (items[k] == before && r[k] == after) || (items[k] != before && r[k] == items[k]) }:
    r = items
    for i in 0..|items|
    where |r| == |items|
    where all { k in 0..i | (items[k] == before && r[k] == after) || (items[k] != before && r[k] == items[k]) }
    where all { k in i..|r| | r[k] == items[k] }:
        if items[i] == before:
            r[i] = after
    return r

// `into`, with a stretch of it replaced by one of `from`.
public function copy<T>(T[] from, uint from_start, T[] into, uint start, uint length) -> (T[] r)
requires (from_start + length) <= |from| && (start + length) <= |into|
ensures |r| == |into|
ensures all { k in start..(start + length) | r[k] == from[(k - start) + from_start] }
ensures all { k in 0..|r| | (k < start || (start + length) <= k) ==> r[k] == into[k] }:
    r = into
    for i in start..(start + length)
    where |r| == |into|
    where all { k in start..i | r[k] == from[(k - start) + from_start] }
    where all { k in 0..|r| | (k < start || i <= k) ==> r[k] == into[k] }:
        r[i] = from[(i - start) + from_start]
    return r

public function slice<T>(T[] items, uint start, uint end) -> (T[] r)
requires start <= end && end <= |items|
ensures |r| == (end - start)
ensures all { k in 0..|r| | r[k] == items[k + start] }:
    if start == end:
        return []
    return copy(items, start, [items[start]; end - start], 0, end - start)

public function resize<T>(T[] items, uint size) -> (T[] r)
requires size <= |items|
ensures |r| == size
ensures all { k in 0..size | r[k] == items[k] }:
    return slice(items, 0, size)

// Elements that are added are `filler`.
public function resize<T>(T[] items, uint size, T filler) -> (T[] r)
ensures |r| == size
ensures all { k in 0..size | (k < |items| && r[k] == items[k]) || (k >= |items| && r[k] == filler) }:
    if size <= |items|:
        return slice(items, 0, size)
    return copy(items, 0, [filler; size], 0, |items|)

public function append<T>(T[] front, T[] back) -> (T[] r)
ensures |r| == |front| + |back|
ensures all { k in 0..|front| | r[k] == front[k] }
ensures all { k in |front|..|r| | r[k] == back[k - |front|] }:
    if |back| == 0:
        return front
    return copy(back, 0, resize(front, |front| + |back|, back[0]), |front|, |back|)

public function append<T>(T[] front, T last) -> (T[] r)
ensures |r| == |front| + 1 && r[|front|] == last
ensures all { k in 0..|front| | r[k] == front[k] }:
    return resize(front, |front| + 1, last)

public function append<T>(T first, T[] back) -> (T[] r)
ensures |r| == |back| + 1 && r[0] == first
ensures all { k in 1..|r| | r[k] == back[k - 1] }:
    return copy(back, 0, [first; |back| + 1], 1, |back|)

public function remove<T>(T[] items, uint index) -> (T[] r)
requires index < |items|
ensures |r| == |items| - 1
ensures all { k in 0..index | r[k] == items[k] }
ensures all { k in index..|r| | r[k] == items[k + 1] }:
    return copy(items, index + 1, slice(items, 0, |items| - 1), index, |items| - 1 - index)

public function swap<T>(T[] items, uint i, uint j) -> (T[] r)
requires i < |items| && j < |items|
ensures r == items[i := items[j]][j := items[i]]:
    return items[i := items[j]][j := items[i]]

public function map<S, T>(S[] items, function(S)->(T) f) -> (T[] r)
ensures |r| == |items|
ensures all { k in 0..|r| | r[k] == f(items[k]) }:
    if |items| == 0:
        return []
    r = [f(items[0]); |items|]
    for i in 0..|items| where |r| == |items| && all { k in 0..i | r[k] == f(items[k]) }:
        r[i] = f(items[i])
    return r

public function filter<T>(T[] items, function(T)->(bool) keep) -> (T[] r)
ensures |r| <= |items|
ensures all { k in 0..|r| | keep(r[k]) }:
    r = items
    uint kept = 0
    for i in 0..|items| where |r| == |items| && kept <= i && all { k in 0..kept | keep(r[k]) }:
        if keep(items[i]):
            r[kept] = items[i]
            kept = kept + 1
    return slice(r, 0, kept)

// `empty` is the result for an array with no elements.
public function foldl<T>(T[] items, T empty, function(T, T)->(T) combine) -> T:
    if |items| == 0:
        return empty
    return foldl(items, combine)

public function foldl<T>(T[] items, function(T, T)->(T) combine) -> T
requires |items| > 0:
    T total = items[0]
    for i in 1..|items|:
        total = combine(total, items[i])
    return total
