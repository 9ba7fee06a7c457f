; Two stores hide the default, so these arrays are equal.
(assert (= (store (store ((as const (Array Bool Int)) 0) true 1) false 1) ((as const (Array Bool Int)) 1)))
(assert (distinct (store (store ((as const (Array Bool Int)) 0) true 1) false 1) ((as const (Array Bool Int)) 1))) ;~ refuted: query
