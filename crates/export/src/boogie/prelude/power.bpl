function Int.pow(base: int, n: int): int;
axiom (forall base: int, n: int :: {:weight 4} {Int.pow(base, n)}
  (n == 0 ==> Int.pow(base, n) == 1) && (0 < n ==> Int.pow(base, n) == base * Int.pow(base, n - 1)));
