(set-logic HORN)
(declare-fun p (Real) Bool)
(assert (p 1))
(assert (forall ((x Real)) (=> (p x) (p (/ x 2)))))
(assert (forall ((x Real)) (=> (p x) (> x 0.0))))
(assert (forall ((x Real)) (=> (p x) (> x 0.1)))) ;~ refuted: query
