description: Every experiment of pragam-2009
include: [pragam_curves, pragam_bound, pragam_lambdas, hadamard]
