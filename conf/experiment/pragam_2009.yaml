description: Every experiment of pragam-2009
include: [pragam_curves, pragam_race, pragam_bound, pragam_structured, pragam_lambdas, hadamard]
