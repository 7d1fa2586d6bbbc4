description: Choose λ from 2⁻²⁰ to 1 on a validation split, for any classification dataset (give dataset= or --data)
overrides:
  - stop=gap
  - alone=false
  - lam=9.5367431640625e-07,1.9073486328125e-06,3.814697265625e-06,7.62939453125e-06,1.52587890625e-05,3.0517578125e-05,6.103515625e-05,0.0001220703125,0.000244140625,0.00048828125,0.0009765625,0.001953125,0.00390625,0.0078125,0.015625,0.03125,0.0625,0.125,0.25,0.5,1.0
  - solver=auto
  - dataset.validation=0.2
  - test=true
  - tol=1e-3
  - reference.seconds=0
blocks:
  - {name: choose_lambda, overrides: [dataset=digits_binary]}
figures:
  - name: validation_error
    title: Error on a validation split of the training set
    kind: summary
    blocks: [choose_lambda]
    y: last(at_best(test_error))
    ylabel: validation error
    yscale: linear
  - name: chosen_lambda
    kind: table
    blocks: [choose_lambda]
    note: Of several λ with the least validation error, the largest is chosen.
    where: >-
      last(at_best(test_error)) - 1e-10 * log(lam) <= of(lam > 0, last(at_best(test_error)) - 1e-10 * log(lam))
    columns:
      - {name: λ, value: lam}
      - {name: log₂ λ, value: log2(lam)}
      - {name: validation error, value: last(at_best(test_error))}
