description: The bundle method with an exact primal line search (Franc and Sonnenburg, 2008)
target: solvers.methods.bundle.ocas:ocas
label: OCAS
