// A constrained record, a template and a reference. `pop` lacks a precondition, and verif finds the empty stack.

import std::array
import uint from std::integer

type Stack<T> is { T[] items, uint size } where size <= |items|

method push<T>(&Stack<T> stack, T item)
ensures stack->size == old(stack->size) + 1
ensures stack->items[stack->size - 1] == item:
    if stack->size == |stack->items|:
        stack->items = array::resize(stack->items, (2 * stack->size) + 1, item)
    stack->items[stack->size] = item
    stack->size = stack->size + 1

method pop<T>(&Stack<T> stack) -> T:
    stack->size = stack->size - 1
    return stack->items[stack->size]
