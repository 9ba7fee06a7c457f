// Every obligation is proved from the contracts and invariants that are written here.

property sorted(int[] items) -> bool:
    return all { i in 0..|items|, j in 0..i | items[j] <= items[i] }

function search(int[] items, int key) -> (int|null at)
requires sorted(items)
ensures at is int ==> 0 <= at && at < |items| && items[at] == key
ensures at is null ==> all { k in 0..|items| | items[k] != key }:
    int low = 0
    int high = |items|
    while low < high
    where 0 <= low && low <= high && high <= |items|
    where all { k in 0..low | items[k] < key }
    where all { k in high..|items| | key < items[k] }:
        int middle = (low + high) / 2
        if items[middle] < key:
            low = middle + 1
        else if key < items[middle]:
            high = middle
        else:
            return middle
    return null
