(declare-fun p (Int) Bool)
(assert (p true)) ;~ error: `p` does not apply to (Bool)
