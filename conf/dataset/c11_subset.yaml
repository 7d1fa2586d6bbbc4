defaults: [rcv1_subset, _self_]
description: RCV1 subsets, topic C11 against the rest, 27,613 × 47,236
label: C11 subset
problem: hinge
positive: [1]
stands_in_for: C11
