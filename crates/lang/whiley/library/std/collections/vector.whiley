package std::collections

import std::array
import uint from std::integer

// The elements are the first `length` of `items`; the rest is room to grow.
public type Vector<T> is {
    T[] items,
    uint length
} where length <= |items|

public function Vector<T>() -> (Vector<T> r)
ensures r.length == 0:
    return {items: [], length: 0}

public function Vector<T>(T[] items) -> (Vector<T> r)
ensures r.length == |items| && r.items == items:
    return {items: items, length: |items|}

public property equals<T>(Vector<T> a, Vector<T> b) -> (bool r):
    return a.length == b.length && array::equals(a.items, b.items, 0, a.length)

public function size<T>(Vector<T> v) -> (uint r)
ensures r == v.length:
    return v.length

public function get<T>(Vector<T> v, int index) -> (T r)
requires 0 <= index && index < v.length
ensures r == v.items[index]:
    return v.items[index]

public function top<T>(Vector<T> v) -> (T r)
requires v.length > 0
ensures r == v.items[v.length - 1]:
    return v.items[v.length - 1]

public function to_array<T>(Vector<T> v) -> (T[] r)
ensures |r| == v.length
ensures all { k in 0..|r| | r[k] == v.items[k] }:
    return array::slice(v.items, 0, v.length)

public function set<T>(Vector<T> v, int index, T item) -> (Vector<T> r)
requires 0 <= index && index < v.length
ensures r.length == v.length && r.items == v.items[index := item]:
    v.items[index] = item
    return v

public function push<T>(Vector<T> v, T item) -> (Vector<T> r)
ensures r.length == v.length + 1 && r.items[v.length] == item
ensures all { k in 0..v.length | r.items[k] == v.items[k] }:
    T[] items = v.items
    if v.length == |items|:
        items = array::resize(items, (2 * v.length) + 1, item)
    return {items: items[v.length := item], length: v.length + 1}

public function push_all<T>(Vector<T> v, T[] items) -> (Vector<T> r)
ensures r.length == v.length + |items|
ensures all { k in 0..v.length | r.items[k] == v.items[k] }
ensures all { k in v.length..r.length | r.items[k] == items[k - v.length] }:
    return Vector(array::append<T>(to_array(v), items))

public function pop<T>(Vector<T> v) -> (Vector<T> r)
requires v.length > 0
ensures r.length == v.length - 1 && r.items == v.items:
    v.length = v.length - 1
    return v

public function remove<T>(Vector<T> v, uint index) -> (Vector<T> r)
requires index < v.length
ensures r.length == v.length - 1
ensures all { k in 0..index | r.items[k] == v.items[k] }
ensures all { k in index..r.length | r.items[k] == v.items[k + 1] }:
    return {items: array::remove(v.items, index), length: v.length - 1}

public function swap<T>(Vector<T> v, uint i, uint j) -> (Vector<T> r)
requires i < v.length && j < v.length
ensures r.length == v.length && r.items == v.items[i := v.items[j]][j := v.items[i]]:
    v.items = array::swap(v.items, i, j)
    return v

public function clear<T>(Vector<T> v) -> (Vector<T> r)
ensures r.length == 0:
    v.length = 0
    return v
