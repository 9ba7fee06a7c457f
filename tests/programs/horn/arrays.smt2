(set-logic HORN)
(declare-fun p ((Array Int Int) Int) Bool)
(assert (p ((as const (Array Int Int)) 7) 1))
(assert (forall ((a (Array Int Int)) (i Int)) (=> (p a i) (p (store a i i) (+ i 1)))))
(assert (forall ((a (Array Int Int)) (i Int)) (=> (p a i) (= (select a 0) 7))))
(assert (forall ((a (Array Int Int)) (i Int)) (=> (p a i) (= (select a 3) 7)))) ;~ refuted: query
