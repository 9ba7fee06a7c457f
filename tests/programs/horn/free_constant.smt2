(declare-const x Int) ;~ error: this file is not Horn
(assert (> x 0))
