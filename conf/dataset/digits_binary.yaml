defaults: [digits, _self_]
description: 8 × 8 digits, even against odd, 1,797 × 64 (no download)
label: Digits, even/odd
problem: hinge
positive: [0, 2, 4, 6, 8]
