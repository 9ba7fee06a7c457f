(declare-fun p (Int) Bool)
(assert (exists ((x Int)) (p x))) ;~ error: this is not a Horn clause
