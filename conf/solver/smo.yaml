description: Kernel SVM by sequential minimal optimization, with second-order selection and shrinking
target: solvers.methods.kernel.smo:smo
label: SMO
