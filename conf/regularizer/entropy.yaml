description: Σ wⱼ ln(d·wⱼ), on the simplex
target: solvers.regularizers.entropy:Entropy
