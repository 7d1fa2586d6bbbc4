defaults: [news20_counts, _self_]
description: 20 Newsgroups with rows of unit length, cars and motorcycles against the rest, 15,998 × 53,499
label: News20 vehicles
problem: hinge
positive: [8, 9]
normalize: rows
stands_in_for: aut-avn
