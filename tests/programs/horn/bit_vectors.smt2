(declare-fun p ((_ BitVec 8)) Bool) ;~ unknown: query
(assert (p #x00))
