description: Dual coordinate descent with shrinking (Hsieh et al., 2008)
target: solvers.dual.coordinate:dual_cd
label: Dual CD
