function Seq.length(s: Any): int;
function Seq.at(s: Any, i: int): Any;
axiom (forall s: Any :: {Seq.length(s)} 0 <= Seq.length(s));
axiom (forall s: Any, t: Any :: {Any.equal(s, t)}
  Any.tag(s) == Tag.seq && Any.tag(t) == Tag.seq && Seq.length(s) == Seq.length(t)
  && (forall i: int :: 0 <= i && i < Seq.length(s) ==> Any.equal(Seq.at(s, i), Seq.at(t, i)))
  ==> s == t);

const Seq.empty: Any;
axiom Any.tag(Seq.empty) == Tag.seq && Seq.length(Seq.empty) == 0;

function Seq.push(s: Any, last: Any): Any;
axiom (forall s: Any, x: Any :: {Seq.push(s, x)}
  Any.tag(Seq.push(s, x)) == Tag.seq && Seq.length(Seq.push(s, x)) == Seq.length(s) + 1
  && Seq.at(Seq.push(s, x), Seq.length(s)) == x);
axiom (forall s: Any, x: Any, i: int :: {Seq.at(Seq.push(s, x), i)} {Seq.push(s, x), Seq.at(s, i)}
  0 <= i && i < Seq.length(s) ==> Seq.at(Seq.push(s, x), i) == Seq.at(s, i));

function Seq.repeat(x: Any, n: int): Any;
axiom (forall x: Any, n: int :: {Seq.repeat(x, n)}
  Any.tag(Seq.repeat(x, n)) == Tag.seq && (0 <= n ==> Seq.length(Seq.repeat(x, n)) == n)
  && (0 < n ==> Seq.at(Seq.repeat(x, n), 0) == x));
axiom (forall x: Any, n: int, i: int :: {Seq.at(Seq.repeat(x, n), i)}
  0 <= i && i < n ==> Seq.at(Seq.repeat(x, n), i) == x);

function Seq.update(s: Any, i: int, x: Any): Any;
axiom (forall s: Any, i: int, x: Any :: {Seq.update(s, i, x)}
  Any.tag(Seq.update(s, i, x)) == Tag.seq && Seq.length(Seq.update(s, i, x)) == Seq.length(s)
  && (0 <= i && i < Seq.length(s) ==> Seq.at(Seq.update(s, i, x), i) == x));
axiom (forall s: Any, i: int, x: Any, j: int :: {Seq.at(Seq.update(s, i, x), j)} {Seq.update(s, i, x), Seq.at(s, j)}
  0 <= j && j < Seq.length(s) && j != i ==> Seq.at(Seq.update(s, i, x), j) == Seq.at(s, j));
