description: The choice of λ in pragam-2009, Section 5, beside that of its Appendix D
overrides:
  - stop=gap
  - alone=false
  - cut=true
  - lam=9.5367431640625e-07,1.9073486328125e-06,3.814697265625e-06,7.62939453125e-06,1.52587890625e-05,3.0517578125e-05,6.103515625e-05,0.0001220703125,0.000244140625,0.00048828125,0.0009765625,0.001953125,0.00390625,0.0078125,0.015625,0.03125,0.0625,0.125,0.25,0.5,1.0
  - solver=auto
  - dataset.validation=0.2
  - test=true
  - tol=1e-3
  - reference.seconds=0
  - budget.seconds=10
scales:
  quick: [budget.seconds=1]
  paper: [budget.seconds=300]
blocks:
  - {name: pragam_lambdas, overrides: ["dataset=adult9,astro_ph,web8"]}
  - name: pragam_lambdas
    overrides: [dataset=covertype, dataset.normalize=max_abs, dataset.test_fraction=0.2]
  - name: pragam_lambdas
    overrides: ["dataset=aut_avn,news20_binary,real_sim,c11,ccat_small", dataset.test_fraction=0.2]
    scales: {quick: [dataset=real_sim]}
figures:
  - name: pragam_validation_error
    title: Error on a validation split of the training set
    kind: summary
    blocks: [pragam_lambdas]
    y: last(at_best(test_error))
    ylabel: validation error
    yscale: linear
  - name: pragam_chosen_lambda
    title: The λ with the least validation error
    kind: table
    blocks: [pragam_lambdas]
    note: Of several λ with the least validation error, the largest is chosen.
    where: >-
      last(at_best(test_error)) - 1e-10 * log(lam) <= of(lam > 0, last(at_best(test_error)) - 1e-10 * log(lam))
    columns:
      - {name: λ, value: lam}
      - {name: log₂ λ, value: log2(lam)}
      - {name: validation error, value: last(at_best(test_error))}
      - name: log₂ λ (paper)
        printed: {adult9: -18, astro_ph: -17, aut_avn: -17, covertype: -17, news20_binary: -14, real_sim: -16,
                  c11: -19, ccat_small: -19, web8: -17}
