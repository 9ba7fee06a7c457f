function {:bvbuiltin "bvand"} Byte.and(a: bv8, b: bv8): bv8;
function {:bvbuiltin "bvor"} Byte.or(a: bv8, b: bv8): bv8;
function {:bvbuiltin "bvxor"} Byte.xor(a: bv8, b: bv8): bv8;
function {:bvbuiltin "bvshl"} Byte.left(a: bv8, by: bv8): bv8;
function {:bvbuiltin "bvashr"} Byte.right(a: bv8, by: bv8): bv8;
function {:inline} Byte.distance(n: int): bv8 {
  if n <= 0 then 0bv8 else if n == 1 then 1bv8 else if n == 2 then 2bv8 else if n == 3 then 3bv8
  else if n == 4 then 4bv8 else if n == 5 then 5bv8 else if n == 6 then 6bv8 else if n == 7 then 7bv8 else 8bv8
}
