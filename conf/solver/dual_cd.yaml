description: Dual coordinate descent with shrinking (Hsieh et al., 2008)
target: solvers.methods.coordinate.dual_cd:dual_cd
label: Dual CD
