defaults: [covertype_100k, _self_]
description: A sample of Covertype, standardised, class 2 against the rest, 100,000 × 54
label: Covertype-binary 100k standardised
normalize: standard
storage: dense
