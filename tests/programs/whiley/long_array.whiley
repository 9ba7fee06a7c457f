// Only an array longer than the limit shows the bug.
function fill(int[] xs, int v) -> (int[] r)
ensures all { k in 0..|r| | r[k] == v }: //~ refuted: postcondition
    int i = 0
    while i < |xs| && i < 50:
        xs[i] = v
        i = i + 1
    return xs
