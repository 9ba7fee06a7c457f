// The universal value type. Sequences, records and functions are values of it, and their parts are boxed.
type Any;
type Tag;
type Ref = int;

function Any.tag(a: Any): Tag;
const unique Tag.null, Tag.bool, Tag.int, Tag.byte, Tag.seq, Tag.ref, Tag.function: Tag;

const Any.null: Any;
axiom Any.tag(Any.null) == Tag.null;
axiom (forall a: Any :: {Any.tag(a)} Any.tag(a) == Tag.null ==> a == Any.null);

// The same as `==`, but it prompts the prover to compare the parts.
function Any.equal(a: Any, b: Any): bool;
axiom (forall a: Any, b: Any :: {Any.equal(a, b)} Any.equal(a, b) <==> a == b);
