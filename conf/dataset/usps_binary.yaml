defaults: [usps_esl, _self_]
description: USPS digits with the pixel values of The Elements of Statistical Learning, even against odd, 7,291 × 256
label: USPS-binary (ESL)
problem: hinge
positive: [1, 3, 5, 7, 9]
