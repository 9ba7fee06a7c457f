; SMT-LIB leaves (div 1 0) open, so no derivation through it can be evaluated.
(assert (= (div 1 0) 5)) ;~ unknown: query
