defaults: [mnist_dense, _self_]
description: The first 20,000 images of MNIST as a dense array, even against odd, 20,000 × 780
label: MNIST-binary dense
problem: hinge
positive: [0, 2, 4, 6, 8]
