// Cells are numbered in the order in which they are allocated.
type Heap;
function Heap.next(h: Heap): Ref;
function Heap.read(h: Heap, r: Ref): Any;

function Heap.write(h: Heap, r: Ref, x: Any): Heap;
axiom (forall h: Heap, r: Ref, x: Any :: {Heap.write(h, r, x)}
  Heap.read(Heap.write(h, r, x), r) == x && Heap.next(h) <= Heap.next(Heap.write(h, r, x)));
axiom (forall h: Heap, r: Ref, x: Any, s: Ref :: {Heap.read(Heap.write(h, r, x), s)}
  r != s ==> Heap.read(Heap.write(h, r, x), s) == Heap.read(h, s));

function Heap.allocate(h: Heap, x: Any): Heap;
axiom (forall h: Heap, x: Any :: {Heap.allocate(h, x)}
  Heap.allocate(h, x) == Heap.write(h, Heap.next(h), x) && Heap.next(h) < Heap.next(Heap.allocate(h, x)));

// No reference within the value is later than this one.
function Heap.latest(a: Any): Ref;
axiom (forall a: Any :: {Any.toRef(a)} Any.tag(a) == Tag.ref ==> Any.toRef(a) <= Heap.latest(a));
axiom (forall s: Any, i: int :: {Seq.at(s, i)} Heap.latest(Seq.at(s, i)) <= Heap.latest(s));
axiom (forall r: Any, f: Field :: {Record.get(r, f)} Heap.latest(Record.get(r, f)) <= Heap.latest(r));
axiom (forall h: Heap, r: Ref :: {Heap.read(h, r)} Heap.latest(Heap.read(h, r)) < Heap.next(h));

// Holds at least where the value leads to the cell.
function Heap.reaches(h: Heap, a: Any, r: Ref): bool;
axiom (forall h: Heap, a: Any, r: Ref :: {:weight 4} {Heap.reaches(h, a, r)} Heap.reaches(h, a, r) ==>
  Any.tag(a) != Tag.null && Any.tag(a) != Tag.bool && Any.tag(a) != Tag.int && Any.tag(a) != Tag.byte
  && (Any.tag(a) == Tag.ref ==> Any.toRef(a) == r || Heap.reaches(h, Heap.read(h, Any.toRef(a)), r))
  && (Any.tag(a) == Tag.seq ==> (exists i: int :: 0 <= i && i < Seq.length(a) && Heap.reaches(h, Seq.at(a, i), r))));
