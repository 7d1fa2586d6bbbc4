paper: sbp-2012
title: The Kernelized Stochastic Batch Perceptron
experiment: sbp_2012
datasets: [adult9, mnist_8, reuters_moneyfx]
figure: figure_02
# Methods are compared at n²/100 and n²/10 kernel evaluations, which are a hundredth and a tenth of an epoch of the SBP.
claims:
  - id: ahead_of_pegasos
    section: "5, Figure 2"
    claim: For the same number of kernel evaluations, the SBP has a lower test error than Pegasos.
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: >-
      50 * (last(test_error, kernel_evaluations <= n_samples**2 / 100) + last(test_error, kernel_evaluations <= n_samples**2 / 10)
      - of(solver == 'pegasos', last(test_error, kernel_evaluations <= n_samples**2 / 100) + last(test_error, kernel_evaluations <= n_samples**2 / 10)))
    unit: points of error above Pegasos
    holds: value < 0
    needs: min(last(kernel_evaluations), of(solver == 'pegasos', last(kernel_evaluations))) >= n_samples**2 / 10
    explanation: >-
      We charge Pegasos one evaluation for each support vector at each visit, which is cheap while there are few.
      The paper does not say how it charged. Figure 2 also shows the other way that it mentions, n for each update.
  - id: ahead_of_sdca
    section: "5, Figure 2"
    claim: For the same number of kernel evaluations, the SBP has a lower test error than SDCA.
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: >-
      50 * (last(test_error, kernel_evaluations <= n_samples**2 / 100) + last(test_error, kernel_evaluations <= n_samples**2 / 10)
      - of(solver == 'sdca', last(test_error, kernel_evaluations <= n_samples**2 / 100) + last(test_error, kernel_evaluations <= n_samples**2 / 10)))
    unit: points of error above SDCA
    holds: value < 0
    needs: min(last(kernel_evaluations), of(solver == 'sdca', last(kernel_evaluations))) >= n_samples**2 / 10
    explanation: >-
      We charge SDCA one evaluation for each support vector at each visit, which is cheap while there are few.
      The paper does not say how it charged. Figure 2 also shows the other way that it mentions, n for each update.
      On Adult, SDCA's last iterate swings by several points from one record to the next, so that case is a toss-up.
  - id: smo_starts_slowly
    section: "5, Figure 2"
    claim: SMO that is stopped early predicts poorly. After n²/100 kernel evaluations it is behind the SBP.
    blocks: [sbp_curves]
    where: solver == 'smo'
    value: >-
      100 * (last(test_error, kernel_evaluations <= n_samples**2 / 100)
      - of(solver == 'sbp', last(test_error, kernel_evaluations <= n_samples**2 / 100)))
    unit: points of error above the SBP
    holds: value > 0
  - id: smo_then_converges
    section: "5, Figure 2"
    claim: Past a critical point SMO converges rapidly. Within one epoch its test error is that of the optimum.
    blocks: [sbp_curves]
    where: solver == 'smo'
    value: 100 * abs(last(test_error, iteration <= n_samples) - reference.test_error)
    unit: points from the optimum's error
    holds: value <= 0.1
    needs: status == 'converged' or iterations >= n_samples
  - id: perceptron_like_sbp_at_first
    section: "5, Figure 2"
    claim: Over its first epoch the Perceptron generalizes about as well as the SBP does at the same cost.
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: >-
      of(solver == 'perceptron', last(test_error, iteration <= n_samples))
      / last(test_error, kernel_evaluations <= of(solver == 'perceptron', last(kernel_evaluations, iteration <= n_samples)))
    unit: times the SBP's error
    holds: 0.8 <= value <= 1.25
    explanation: We charge the Perceptron one evaluation for each support vector at each visit. Figure 2 also shows it at n for each mistake.
  - id: sbp_goes_on_improving
    section: "5, Figure 2"
    claim: With more passes the SBP ends below the error of one pass of the Perceptron.
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: 100 * (last(test_error) - of(solver == 'perceptron', last(test_error, iteration <= n_samples)))
    unit: points of error above the Perceptron
    holds: value < 0
    needs: iterations >= n_samples
  - id: perceptron_overfits
    section: "4.5 and 5, Figure 2"
    claim: Run for 100 epochs on Adult, the Perceptron clearly overfits.
    blocks: [sbp_curves]
    where: solver == 'perceptron' and requested_dataset == 'adult9'
    value: 100 * (last(test_error) - last(test_error, iteration <= n_samples))
    unit: points of error above its first epoch
    holds: value >= 0.5
    partly: value > 0
    needs: iterations >= 100 * n_samples
  - id: ahead_of_fourier_features
    section: "Appendix A, Figure 3"
    claim: On Reuters and MNIST, the SBP beats random Fourier features at the same number of inner products.
    blocks: [sbp_curves, sbp_fourier]
    where: solver == 'sbp' and requested_dataset in ['reuters_moneyfx', 'mnist_8']
    value: >-
      100 * (last(test_error, inner_products <= of(solver == 'fourier', last(inner_products)))
      - of(solver == 'fourier', last(test_error)))
    unit: points of error above the most features tried
    holds: value < 0
  - id: quarter_of_libsvms_time
    section: "5"
    claim: With a bias, in a quarter of LIBSVM's time the SBP comes within 0.1 points of its test error.
    printed: 15.0% against 14.9% on Adult, 0.46% against 0.44% on MNIST, 1.6% against 1.8% on Forest
    blocks: [sbp_bias]
    where: solver == 'sbp'
    value: >-
      100 * (last(test_error, cpu_seconds <= of(solver == 'libsvm', cpu_seconds) / 4)
      - of(solver == 'libsvm', last(test_error)))
    unit: points of error above LIBSVM
    holds: value <= 0.1
    partly: value <= 0.5
    explanation: Only scale=paper uses all of Forest, and a sample of it is far sparser than its σ² suits.
    needs: cpu_seconds >= of(solver == 'libsvm', cpu_seconds) / 4
  - id: printed_nu
    section: "5, Table 2"
    claim: Without a bias, the optimum at λ = 1/n gives the ν that Table 2 prints.
    printed: 6.34e-4 on Reuters, 1.10e-2 on Adult, 2.21e-4 on MNIST
    blocks: [sbp_optima]
    where: not problem.intercept
    value: >-
      last(at_best(nu)) / where(requested_dataset == 'reuters_moneyfx', 6.34e-4, where(requested_dataset == 'adult9', 1.10e-2, 2.21e-4))
    unit: times the printed ν
    holds: 0.98 <= value <= 1.02
    partly: 0.9 <= value <= 1.1
    explanation: Our Reuters training file is a copy from which repeated entries were removed, so it may not be the paper's.
  - id: rescaled_solution
    section: "2, Lemma 2.1"
    claim: An iterate of margin γ > 0, divided by γ, has norm at most 1/γ and mean hinge loss at most ν/γ.
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: highest(max(norm * margin, loss * margin / slack), margin > 0)
    unit: of the bound
    holds: value <= 1 + 1e-6
    strict: true
  - id: square_root_rate
    section: "3.4, Lemma 3.2"
    claim: The margin of the average iterate falls short of the best, 1/‖w*‖, by O(1/√T).
    blocks: [sbp_curves]
    where: solver == 'sbp'
    value: slope(log(1 / reference.norm - margin), log(iteration), iteration >= 1000)
    unit: exponent of T
    holds: value <= -0.45
    partly: value <= -0.35
  - id: best_learning_runtime
    section: "3.5 and 4, Table 1"
    claim: The SBP's bound on the time to a given generalization error is the best known for a kernel SVM.
    untested: It compares upper bounds whose constants and logarithmic factors are not given, so no run can refute it.
