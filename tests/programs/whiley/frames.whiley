type Node is &{ int data, null|Node next }

method touch(Node n):
    null|Node next = n->next
    if next is Node:
        next->data = 7

method changes_what_is_linked(int k):
    Node last = new {data: k, next: null}
    Node first = new {data: k, next: last}
    Node apart = new {data: k, next: null}
    touch(first)
    assert apart->data == k
    assert last->data == k //~ refuted: assertion

method make(int k) -> (&int r)
ensures *r == k:
    return new k

method same(&int p) -> (&int r):
    return p

method a_new_cell_is_unlike_every_older_one(&int p, (&int)[] ps)
requires |ps| > 0:
    &int made = make(1)
    &int fresh = new 0
    assert fresh != p && fresh != ps[0] && fresh != made
    &int again = same(fresh)
    assert again != fresh //~ refuted: assertion

method a_loop_leaves_other_cells_alone(int n):
    &int p = new 0
    &int q = new n
    int i = 0
    while i < n:
        *p = *p + 1
        i = i + 1
    assert *q == n
    assert *p == 0 //~ refuted: assertion

method a_moving_reference_writes_anywhere(int n):
    &int q = new 0
    &int p = new 0
    int i = 0
    while i < n:
        *p = 1
        p = q
        i = i + 1
    assert *q == 0 //~ refuted: assertion

method set(&int p):
    *p = 1

method call(method() action):
    action()

method a_lambda_reaches_what_it_captures(int k):
    &int p = new k
    call(&( -> set(p)))
    assert *p == k //~ refuted: assertion
