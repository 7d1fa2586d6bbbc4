defaults: [letter_standard, _self_]
description: Letter recognition, standardised, A to M against N to Z, 16,000 × 16
label: Letter-binary standardised
problem: hinge
positive: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
