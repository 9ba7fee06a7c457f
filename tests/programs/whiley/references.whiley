method increment(&int p)
ensures *p == old(*p) + 1:
    *p = *p + 1

method leaves_others_alone():
    &int a = new 1
    &int b = new 2
    increment(a)
    assert *a == 2 && *b == 2

method add(&int total, &int amount)
ensures *total == old(*total) + *amount: //~ refuted: postcondition
    *total = *total + *amount

type Node is &{ null|Node next }

method has_no_self_loop(Node n):
    assert n->next != n //~ refuted: assertion
