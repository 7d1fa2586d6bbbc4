description: Our saga and cd beside scikit-learn's, which run the same methods
overrides: [alone=true, repeats=3, race=1.5, stop=optimum, tol=1e-4, budget.seconds=30]
scales:
  quick: [repeats=1, budget.seconds=5]
  paper: [repeats=5, budget.seconds=120]
blocks:
  - name: first_order
    overrides: [&data "dataset=adult9,ccat_subset,mnist_dense_binary", problem=logistic, "problem.regularizer=l2,l1", lam=1e-4, "solver=saga,sklearn_saga"]
  - name: first_order
    overrides: [*data, problem=least_squares, problem.regularizer=l1, "lam=1e-3,1e-4", "solver=cd,sklearn"]
figures:
  - name: speed_first_order
    title: CPU seconds to come within 1e-4 of the optimum
    kind: race
    blocks: [first_order]
    ours: solver == 'saga' or solver == 'cd'
