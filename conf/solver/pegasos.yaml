description: Pegasos, projected subgradient descent on a batch of any size (Shalev-Shwartz, Singer and Srebro, 2007)
target:
  - solvers.methods.stochastic.pegasos:pegasos
  - solvers.methods.kernel.online:pegasos
label: Pegasos
