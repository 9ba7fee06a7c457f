(set-logic HORN)
(declare-fun fib (Int Int) Bool)
(assert (and (fib 0 0) (fib 1 1)))
(assert (forall ((n Int) (a Int) (b Int)) (let ((m (- n 1))) (=> (and (> n 1) (fib m a) (fib (- m 1) b)) (fib n (+ a b))))))
(assert (forall ((n Int) (r Int)) (=> (fib n r) (>= r 0))))
(assert (not (exists ((r Int)) (and (fib 7 r) (= r 13))))) ;~ refuted: query
