description: SVMPerf's cutting planes for the binary hinge, with a plain QP solver, as a check on bmrm
label: SVMPerf
