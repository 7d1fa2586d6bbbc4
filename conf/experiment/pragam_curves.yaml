description: Figures 1 to 4 and 6 to 9 and Table 1 of pragam-2009, at the λ of its Appendix D
paper: pragam-2009
overrides:
  - cut=true
  - solver=pragam,bmrm_dual_ls,bmrm,pegasos_n,pegasos_1,liblinear,dual_cd
  - test=true
  - stop=optimum
  - tol=1e-5
  - budget.seconds=60
  - alone=true
scales:
  quick: [budget.seconds=1, reference.seconds=10, alone=false]
  paper: [budget.seconds=1000, reference.seconds=1000]
blocks:
  # λ is 2⁻¹⁸, 2⁻¹⁷ three times, 2⁻¹⁴, 2⁻¹⁶, 2⁻¹⁹ and 2⁻¹⁷. A set with no test file is split.
  # Covertype is scaled, which the paper's was not: unscaled, only the bundle method with its QP leaves the start.
  - {name: pragam_curves, overrides: [dataset=adult9, lam=3.814697265625e-06]}
  - {name: pragam_curves, overrides: [dataset=astro_ph, lam=7.62939453125e-06]}
  - {name: pragam_curves, overrides: [dataset=aut_avn, lam=7.62939453125e-06, dataset.test_fraction=0.2]}
  - {name: pragam_curves, overrides: [dataset=covertype, dataset.normalize=max_abs, lam=7.62939453125e-06, dataset.test_fraction=0.1]}
  - {name: pragam_curves, overrides: [dataset=news20_binary, lam=6.103515625e-05, dataset.test_fraction=0.2]}
  - {name: pragam_curves, overrides: [dataset=real_sim, lam=1.52587890625e-05, dataset.test_fraction=0.2]}
  - {name: pragam_curves, overrides: ["dataset=c11,ccat_small", lam=1.9073486328125e-06, dataset.test_fraction=0.2]}
  - {name: pragam_curves, overrides: [dataset=web8, lam=7.62939453125e-06, dataset.drop_empty_rows=true]}
  # Pragam-b has another objective, so only its accuracy is compared.
  - name: pragam_bias
    overrides: [dataset=adult9, lam=3.814697265625e-06,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=astro_ph, lam=7.62939453125e-06,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=aut_avn, lam=7.62939453125e-06, dataset.test_fraction=0.2,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=covertype, dataset.normalize=max_abs, lam=7.62939453125e-06, dataset.test_fraction=0.1,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=news20_binary, lam=6.103515625e-05, dataset.test_fraction=0.2,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=real_sim, lam=1.52587890625e-05, dataset.test_fraction=0.2,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: ["dataset=c11,ccat_small", lam=1.9073486328125e-06, dataset.test_fraction=0.2,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
  - name: pragam_bias
    overrides: [dataset=web8, lam=7.62939453125e-06, dataset.drop_empty_rows=true,
                solver=pragam, problem.intercept=true, label=Pragam-b, reference.seconds=0]
figures:
  - name: figure_01
    title: Least primal error so far against iterations
    kind: curves
    blocks: [pragam_curves]
    where: requested_dataset in ['astro_ph', 'news20_binary', 'real_sim'] and solver != 'pegasos_1' and solver != 'liblinear'
    panels: [requested_dataset, lam]
    x: iteration
    y: least(suboptimality)
    note: LIBLINEAR reports no iterates, so our dual coordinate descent, the same method, takes its place.
  - name: figure_02
    title: Least primal error so far against CPU time
    kind: curves
    blocks: [pragam_curves]
    where: requested_dataset in ['astro_ph', 'news20_binary', 'real_sim'] and solver != 'dual_cd'
    panels: [requested_dataset, lam]
    x: cpu_seconds
    y: least(suboptimality)
  - name: figure_03
    title: Test accuracy of the best iterate so far against iterations
    kind: curves
    blocks: [pragam_curves, pragam_bias]
    where: requested_dataset in ['astro_ph', 'news20_binary', 'real_sim'] and solver not in ['pegasos_1', 'liblinear']
    panels: [requested_dataset, lam]
    x: iteration
    y: at_best(test_accuracy)
    yscale: linear
    ylim: &near ["of(solver == 'dual_cd', last(at_best(test_accuracy))) - 3", null]
    note: LIBLINEAR reports no iterates, so our dual coordinate descent, the same method, takes its place.
  - name: figure_04
    title: Test accuracy of the best iterate so far against CPU time
    kind: curves
    blocks: [pragam_curves, pragam_bias]
    where: requested_dataset in ['astro_ph', 'news20_binary', 'real_sim'] and solver != 'dual_cd'
    panels: [requested_dataset, lam]
    x: cpu_seconds
    y: at_best(test_accuracy)
    yscale: linear
    ylim: *near
    note: >-
      The λ is the paper's. Where accuracy falls as J is minimised, it overfits a stand-in, and figure_04_chosen_lambda has a
      better one.
  - name: figure_06
    title: Least primal error so far against iterations
    kind: curves
    blocks: [pragam_curves]
    where: solver != 'pegasos_1' and solver != 'liblinear'
    panels: [requested_dataset, lam]
    x: iteration
    note: >-
      Covertype's features are scaled to at most 1.
      LIBLINEAR reports no iterates, so our dual coordinate descent, the same method, takes its place.
    y: least(suboptimality)
  - name: figure_07
    title: Least primal error so far against CPU time
    kind: curves
    blocks: [pragam_curves]
    where: solver != 'dual_cd'
    panels: [requested_dataset, lam]
    x: cpu_seconds
    note: Covertype's features are scaled to at most 1.
    y: least(suboptimality)
  - name: figure_08
    title: Test accuracy of the best iterate so far against iterations
    kind: curves
    blocks: [pragam_curves, pragam_bias]
    where: solver not in ['pegasos_1', 'liblinear']
    panels: [requested_dataset, lam]
    x: iteration
    note: >-
      Covertype's features are scaled to at most 1.
      LIBLINEAR reports no iterates, so our dual coordinate descent, the same method, takes its place.
      The λ is the paper's. Where accuracy falls as J is minimised, it overfits a stand-in, and figure_08_chosen_lambda has a
      better one.
    y: at_best(test_accuracy)
    yscale: linear
    ylim: *near
  - name: figure_09
    title: Test accuracy of the best iterate so far against CPU time
    kind: curves
    blocks: [pragam_curves, pragam_bias]
    where: solver != 'dual_cd'
    panels: [requested_dataset, lam]
    x: cpu_seconds
    note: Covertype's features are scaled to at most 1.
    y: at_best(test_accuracy)
    yscale: linear
    ylim: *near
  - name: table_1
    title: The datasets
    kind: datasets
    blocks: [pragam_curves]
    note: For six sets the paper's d column holds the number of non-zeros.
    columns:
      - name: n (paper)
        printed: {adult9: 32561, astro_ph: 62369, aut_avn: 56862, covertype: 522911, news20_binary: 15960,
                  real_sim: 57763, c11: 23149, ccat_small: 23149, web8: 45546}
      - name: d (paper)
        printed: {adult9: 123, astro_ph: 99757, aut_avn: 20707, covertype: 6274932, news20_binary: 7264867,
                  real_sim: 2969737, c11: 1757801, ccat_small: 1757801, web8: 579586}
      - name: density % (paper)
        printed: {adult9: 11.28, astro_ph: 0.077, aut_avn: 0.25, covertype: 22.22, news20_binary: 0.033,
                  real_sim: 0.25, c11: 0.16, ccat_small: 0.16, web8: 4.24}
        format: .4g
