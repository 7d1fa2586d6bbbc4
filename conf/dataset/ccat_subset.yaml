defaults: [rcv1_subset, _self_]
description: RCV1 subsets, topic CCAT against the rest, 27,613 × 47,236
label: CCAT subset
problem: hinge
positive: [34]
stands_in_for: CCAT
