defaults: [letter, _self_]
description: Letter recognition, standardised, 26 classes, 16,000 × 16
label: Letter standardised
normalize: standard
stand_in: null
published_on: null
