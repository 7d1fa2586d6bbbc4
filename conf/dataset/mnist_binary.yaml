defaults: [mnist, _self_]
description: MNIST, pixels / 255, even against odd, 60,000 × 780
label: MNIST-binary
problem: hinge
positive: [0, 2, 4, 6, 8]
