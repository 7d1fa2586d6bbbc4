defaults: [covertype_standard_binary, _self_]
description: A sample of Covertype, standardised, 7 classes, 100,000 × 54
label: Covertype 100k standardised
problem: multiclass_hinge
positive: null
