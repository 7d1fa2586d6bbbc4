description: Every experiment of pragam-2009
include: [pragam_curves, pragam_race, pragam_unscaled, pragam_bound, pragam_structured, pragam_lambdas, pragam_chosen, hadamard]
figures:
  - name: article
    title: Pragam and its rivals, on the paper's own data
    kind: curves
    blocks: [pragam_curves]
    where: requested_dataset in ['adult9', 'web8'] and solver in ['pragam', 'bmrm', 'bmrm_dual_ls', 'dual_cd']
    panels: [requested_dataset, lam]
    x: iteration
    y: least(relative_suboptimality)
    ylabel: relative distance from the optimum
