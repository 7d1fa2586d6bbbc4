defaults: [mnist, _self_]
description: The first 20,000 images of MNIST as a dense array, 10 classes, 20,000 × 780
label: MNIST dense
rows: 20000
storage: dense
