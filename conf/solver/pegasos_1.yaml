description: Pegasos with one example a step
target: solvers.methods.stochastic.pegasos:pegasos
label: Pegasos-1
settings: {batch: 1}
