// Each set of field names is a tag.
type Field;
function Tag.has(t: Tag, f: Field): bool;
axiom (forall t: Tag, f: Field :: {Tag.has(t, f)} Tag.has(t, f) ==>
  t != Tag.null && t != Tag.bool && t != Tag.int && t != Tag.byte && t != Tag.seq && t != Tag.ref && t != Tag.function);

function Record.get(r: Any, f: Field): Any;
function Record.set(r: Any, f: Field, x: Any): Any;
axiom (forall r: Any, f: Field, x: Any :: {Record.set(r, f, x)} Any.tag(Record.set(r, f, x)) == Any.tag(r)
  && (Tag.has(Any.tag(r), f) ==> Record.get(Record.set(r, f, x), f) == x));
axiom (forall r: Any, f: Field, x: Any, g: Field :: {Record.get(Record.set(r, f, x), g)}
  f != g ==> Record.get(Record.set(r, f, x), g) == Record.get(r, g));
