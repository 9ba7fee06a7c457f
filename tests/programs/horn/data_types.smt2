(set-logic HORN)
(declare-datatypes ((Ints 0)) (((nil) (cons (head Int) (tail Ints)))))
(declare-fun length (Ints Int) Bool)
(assert (length nil 0))
(assert (forall ((l Ints) (x Int) (n Int)) (=> (length l n) (length (cons x l) (+ n 1)))))
(assert (forall ((l Ints) (n Int)) (=> (and (length l n) ((_ is cons) l)) (> n 0))))
(assert (forall ((l Ints) (n Int)) (=> (length l n) (match l ((nil true) ((cons x rest) (or (< n 2) (distinct x 12345)))))))) ;~ refuted: query
