description: Figure 1 of agm-2010, its theorems beside measurements, and the study that it left out
include: [agm_theory, agm_ablations, agm_study, agm_structured]
