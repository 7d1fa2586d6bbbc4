description: Figures 4 and 8 of pragam-2009 on the stand-ins for its text data, at the λ that pragam_lambdas chooses for them
paper: pragam-2009
overrides: [cut=true, "solver=pragam,bmrm_dual_ls,bmrm,pegasos_n,pegasos_1,liblinear,dual_cd", test=true, stop=optimum, tol=1e-3,
            budget.seconds=10, alone=true]
scales:
  quick: [budget.seconds=1, reference.seconds=10, alone=false]
blocks:
  # λ is 2⁻¹², 2⁻¹⁵ twice, 2⁻⁹, 2⁻¹⁴ and 2⁻¹³.
  - {name: pragam_chosen, overrides: [dataset=reuters_moneyfx, lam=0.000244140625]}
  - {name: pragam_chosen, overrides: [dataset=news20_vehicles, lam=3.0517578125e-05]}
  - {name: pragam_chosen, overrides: [dataset=news20_bigrams, lam=3.0517578125e-05, &split dataset.test_fraction=0.2]}
  - {name: pragam_chosen, overrides: [dataset=real_sim_3k, lam=0.001953125, *split]}
  - {name: pragam_chosen, overrides: [dataset=c11_subset, lam=6.103515625e-05, *split]}
  - {name: pragam_chosen, overrides: [dataset=ccat_subset, lam=0.0001220703125, *split]}
figures:
  - &accuracy
    name: figure_04_chosen_lambda
    title: Test accuracy of the best iterate so far against CPU time, at a λ chosen for each stand-in
    kind: curves
    blocks: [pragam_chosen]
    where: solver != 'dual_cd'
    x: cpu_seconds
    y: at_best(test_accuracy)
    yscale: linear
    ylim: ["of(solver == 'dual_cd', last(at_best(test_accuracy))) - 3", null]
  - <<: *accuracy
    name: figure_08_chosen_lambda
    title: Test accuracy of the best iterate so far against iterations, at a λ chosen for each stand-in
    where: solver not in ['pegasos_1', 'liblinear']
    x: iteration
    note: LIBLINEAR reports no iterates, so our dual coordinate descent, the same method, takes its place.
