defaults: [mnist, _self_]
description: MNIST, pixels / 255, 8 against the rest, 60,000 × 780
label: MNIST, 8 vs. rest
problem: hinge
positive: [8]
