description: Figures 2 and 3 of sbp-2012, test error against kernel evaluations and inner products, without a bias
paper: sbp-2012
# An epoch is n iterations: 7,770 on Reuters, 32,561 on Adult and 60,000 on MNIST.
overrides: [stop=gap, alone=false, problem=kernel_hinge, C=1, test=true, repeats=10, budget.seconds=1200, reference.seconds=300, reference.tol=1e-6]
scales:
  quick: [repeats=2]
blocks:
  - name: sbp_curves
    overrides: [dataset=reuters_moneyfx, problem.sigma2=0.5, "solver=sbp,pegasos,sgd_ball,sdca,perceptron", budget.iterations=77700]
    scales: {quick: [budget.iterations=15540]}
  - name: sbp_curves
    overrides: [dataset=adult9, problem.sigma2=10, "solver=sbp,pegasos,sgd_ball,sdca", budget.iterations=325610, repeats=5]
    scales: {quick: [budget.iterations=32561, repeats=1], paper: [repeats=10]}
  - name: sbp_curves
    overrides: [dataset=adult9, problem.sigma2=10, solver=perceptron, budget.iterations=3256100, repeats=5]
    scales: {quick: [budget.iterations=325610, repeats=1], paper: [repeats=10]}
  - name: sbp_curves
    overrides: [dataset=mnist_8, problem.sigma2=25, "solver=pegasos,sgd_ball,sdca,perceptron", budget.iterations=600000, repeats=3]
    scales: {quick: [budget.iterations=60000, repeats=1], paper: [repeats=10]}
  - name: sbp_curves
    overrides: [dataset=mnist_8, problem.sigma2=25, solver=sbp, budget.iterations=180000, repeats=3]
    scales: {quick: [budget.iterations=12000, repeats=1], paper: [budget.iterations=600000, budget.seconds=3600, repeats=10]}
  # Pegasos as it was published, with its last iterate.
  - name: sbp_last_iterate
    overrides: [dataset=reuters_moneyfx, problem.sigma2=0.5, solver=pegasos, solver.average=false, budget.iterations=77700]
    scales: {quick: [budget.iterations=15540]}
  - name: sbp_last_iterate
    overrides: [dataset=adult9, problem.sigma2=10, solver=pegasos, solver.average=false, budget.iterations=325610, repeats=5]
    scales: {quick: [budget.iterations=32561, repeats=1], paper: [repeats=10]}
  - name: sbp_last_iterate
    overrides: [dataset=mnist_8, problem.sigma2=25, solver=pegasos, solver.average=false, budget.iterations=600000, repeats=3]
    scales: {quick: [budget.iterations=60000, repeats=1], paper: [repeats=10]}
  # SMO uses no random numbers. As in the paper, it updates every response at each step.
  - name: sbp_curves
    overrides: [dataset=reuters_moneyfx, problem.sigma2=0.5, solver=smo, solver.shrinking=false, label=SMO, budget.iterations=77700, repeats=1]
  - name: sbp_curves
    overrides: [dataset=adult9, problem.sigma2=10, solver=smo, solver.shrinking=false, label=SMO, budget.iterations=325610, repeats=1]
    scales: {quick: [budget.iterations=32561]}
  - name: sbp_curves
    overrides: [dataset=mnist_8, problem.sigma2=25, solver=smo, solver.shrinking=false, label=SMO, budget.iterations=600000, repeats=1]
    scales: {quick: [budget.iterations=6000]}
  - name: sbp_fourier
    overrides: [dataset=reuters_moneyfx, problem.sigma2=0.5, solver=fourier, label=Fourier]
    scales: {quick: [solver.max_pairs=128, repeats=2]}
  - name: sbp_fourier
    overrides: [dataset=adult9, problem.sigma2=10, solver=fourier, label=Fourier, repeats=5]
    scales: {quick: [solver.max_pairs=128, repeats=2], paper: [repeats=10]}
  - name: sbp_fourier
    overrides: [dataset=mnist_8, problem.sigma2=25, solver=fourier, label=Fourier, repeats=3]
    scales: {quick: [solver.max_pairs=128, repeats=1], paper: [repeats=10]}
figures:
  - &errors
    name: figure_02
    kind: curves
    title: Test error against kernel evaluations, without a bias
    blocks: [sbp_curves, sbp_last_iterate]
    panels: [dataset]
    where: solver != 'sgd_ball' and not (solver == 'pegasos' and solver.average)
    x: &by_steps "where(solver in ['sbp', 'smo'], kernel_evaluations, where(solver == 'perceptron', updates, iteration) * n_samples)"
    xlabel: kernel evaluations, at n for each step
    labels: {Pegasos (average=false): Pegasos as published, Pegasos: "Pegasos, averaged"}
    # SMO's swings above the frame are cut off, since a curve that swings is drawn thin.
    y: "where(solver == 'smo', min(100 * recent(test_error), where(reference.test_error > 0.1, 150, 250) * reference.test_error + 2), 100 * recent(test_error))"
    ylabel: test error (%)
    yscale: linear
    xlim: [20 * n_samples, null]
    ylim: [98 * reference.test_error - 0.3, "where(reference.test_error > 0.1, 150, 250) * reference.test_error + 1"]
    average: mean
    dashed: solver == 'perceptron' and iteration > n_samples
    lines: [{y: 100 * reference.test_error, label: the optimum}]
    extent: {value: last(iteration) / n_samples, unit: epochs}
    note: >-
      Each point is the mean over the last fifth of the iterations so far, as SMO's early predictions swing from one class to the other at each
      step. The Perceptron is dashed after its first epoch. An online method pays n for each iteration (the Perceptron, for each mistake).
  - <<: *errors
    name: figure_02_support_vectors
    title: Test error against kernel evaluations, charged by support vectors
    x: kernel_evaluations
    xlabel: kernel evaluations, by support vectors
    note: The curves are drawn as in Figure 2, but an online method pays one evaluation for each support vector at each visit.
  - <<: *errors
    name: figure_02_averaged
    title: The SBP beside averaged Pegasos and SGD in a ball
    where: solver in ['sbp', 'sgd_ball'] or (solver == 'pegasos' and solver.average)
    views: [{x: *by_steps}, {x: kernel_evaluations, xlabel: "kernel evaluations, by support vectors"}]
    note: The curves are drawn as in Figure 2. Above, an online method pays n for each iteration. Below, it pays one evaluation for each support vector.
  - name: figure_03
    kind: curves
    title: Test error against inner products, without a bias
    blocks: [sbp_curves, sbp_fourier]
    where: solver in ['sbp', 'fourier']
    panels: [dataset]
    x: inner_products
    y: 100 * test_error
    ylabel: test error (%)
    yscale: linear
    xlim: [n_samples, null]
    ylim: [90 * reference.test_error, "where(reference.test_error > 0.1, 28, 12)"]
    average: mean
    lines: [{y: 100 * reference.test_error, label: the optimum}]
    extent: {value: last(iteration) / n_samples, unit: epochs, where: solver == 'sbp'}
    note: k pairs of Fourier features cost k·n inner products. Solving their linear SVM is not counted.
