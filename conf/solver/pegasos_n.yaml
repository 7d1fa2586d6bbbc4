description: Pegasos with the full batch, on any risk with a subgradient
target: solvers.methods.stochastic.pegasos:pegasos
label: Pegasos-n
settings: {batch: all}
