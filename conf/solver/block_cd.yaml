description: Dual block-coordinate ascent on working sets, for the multiclass and multilabel hinge
target: solvers.methods.coordinate.blocks:block_cd
label: Block CD
