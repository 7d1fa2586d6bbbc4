paper: agm-2010
title: Regularized Risk Minimization by Nesterov's Accelerated Gradient Methods
experiment: agm_2010
# The paper has no experiments, and so no data of its own.
figure: ablation_adaptive
claims:
  - id: theorem_6
    brief: Theorem 6
    main: true
    section: "3, Theorem 6"
    claim: >-
      AGM-∞, the accelerated method that keeps all its gradients, has an error of at most Δ(x*, x₀) times the lesser of an
      O(1/k²) and a linear rate.
    blocks: [agm_error, agm_error_and_gap]
    where: solver == 'agm_inf'
    value: >-
      highest((smoothed_objective - highest(smoothed_bound)) / last(distance) / min(4 * lipschitz / (iteration + 1)**2,
      (lipschitz - risk_convexity) * (1 + sqrt(convexity / (4 * lipschitz)))**(2 - 2 * iteration)), iteration >= 1)
    unit: of the bound
    needs: last(smoothed_objective - smoothed_bound) <= 1e-4 * objective
    holds: value <= 1
    strict: true
  - id: theorem_14
    brief: Theorem 14
    section: "4, Theorem 14"
    claim: >-
      AGM-1, the accelerated method that keeps one gradient, has an error of at most Δ(x*, x₀) times the lesser of an
      O(1/k²) and a linear rate.
    blocks: [agm_error, agm_error_and_gap]
    where: solver == 'agm_one'
    value: >-
      highest((smoothed_objective - highest(smoothed_bound)) / last(distance) / (lipschitz - risk_convexity)
      / min(4 / (iteration + 1)**2, (1 - sqrt(convexity / (lipschitz + convexity - risk_convexity)))**(iteration - 1)),
      iteration >= 1)
    unit: of the bound
    needs: last(smoothed_objective - smoothed_bound) <= 1e-4 * objective
    holds: value <= 1
    strict: true
  - id: theorem_10
    brief: Theorem 10
    section: "3.3, Theorem 10"
    claim: On a bounded domain, AGM-∞'s duality gap falls at the better of an O(1/k²) and a linear rate.
    blocks: [agm_gap, agm_error_and_gap]
    where: solver == 'agm_inf'
    value: >-
      highest((smoothed_objective - smoothed_bound) / (domain_spread * lipschitz)
      / min(4 / (iteration + 1)**2, (1 + sqrt(convexity / (4 * lipschitz)))**(2 - 2 * iteration)), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: theorem_18
    brief: Theorem 18
    section: "4.2, Theorem 18"
    claim: On a bounded domain, AGM-1's duality gap falls at the better of an O(1/k²) and a linear rate.
    blocks: [agm_gap, agm_error_and_gap]
    where: solver == 'agm_one'
    value: >-
      highest((smoothed_objective - smoothed_bound) / (domain_spread * lipschitz)
      / min(4 / (iteration + 1)**2, (1 - sqrt(convexity / (lipschitz + convexity)))**(iteration - 1)), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: theorem_19
    brief: Theorem 19
    section: "5.1.1, Theorem 19"
    claim: With the primal smoothed, AGM gives a 2ε-accurate solution within the iterations of Eq. 58.
    blocks: [agm_counts]
    where: solver.scheme == 'smooth_primal'
    value: >-
      until(suboptimality <= 2 * solver.epsilon, iteration) / ceil(min(sqrt(4 * lipschitz / solver.epsilon) * distance, 1 +
      log(4 * lipschitz * distance / solver.epsilon) / (2 * log(1 + sqrt(convexity / (4 * lipschitz))))))
    unit: of the bound
    holds: value <= 1
    strict: true
    changed: It judged the repaired bound, and did not say so.
    earlier: reproduced
  - id: theorem_19_repaired
    brief: as the proof has it
    reading_of: theorem_19
    repair: Δ(w*, u₀) goes under the root in the first term of Eq. 58.
    section: 5.1.1, Theorem 19
    claim: With the primal smoothed, AGM gives a 2ε-accurate solution within the iterations that Theorem 6 implies.
    blocks: [agm_counts]
    where: solver.scheme == 'smooth_primal'
    value: >-
      until(suboptimality <= 2 * solver.epsilon, iteration) / ceil(min(sqrt(4 * lipschitz * distance / solver.epsilon), 1 +
      log(4 * lipschitz * distance / solver.epsilon) / (2 * log(1 + sqrt(convexity / (4 * lipschitz))))))
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: theorem_20
    brief: Theorem 20
    section: "5.1.2, Theorem 20"
    claim: With the dual smoothed, AGM gives a 2ε-accurate solution within the iterations of Eq. 61.
    blocks: [agm_counts]
    where: solver.scheme == 'smooth_dual'
    value: >-
      until(suboptimality <= 2 * solver.epsilon, iteration) / ceil(min(sqrt(4 * lipschitz * spread / solver.epsilon) - 1,
      1 + log(4 * lipschitz * spread / solver.epsilon) / (2 * log(1 + sqrt(convexity / (4 * lipschitz))))))
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: no_smoothing
    brief: the unsmoothed dual's rate
    section: "5.3"
    claim: On the unsmoothed dual of the SVM with a bias, AGM's duality gap is at most 4‖A‖²/(λn(k+1)²).
    blocks: [agm_unsmoothed]
    value: highest((objective - lower_bound) * n_samples * (iteration + 1)**2 / (4 * lipschitz), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: lemma_8
    brief: Lemma 8
    section: 3.2, Lemma 8
    claim: With an adaptive L, AGM-∞'s A_k grows by (1 + √(λ/L_k))² a step, and quadratically too.
    blocks: [agm_lemmas]
    where: solver == 'agm_inf'
    value: >-
      highest(rho * max(exp(summed(where(iteration >= 2, 2 * log(1 + sqrt(convexity / lipschitz)), 0))) / first(rho, iteration == 1),
      summed(where(iteration >= 2, 1, 2 * iteration) / sqrt(lipschitz))**2 / 4), iteration >= 2)
    unit: times A_k
    needs: &every_step total(iteration >= 1) == last(iteration)
    holds: value <= 1 + 1e-9
    strict: true
    explanation: The print drops the 4 of Lemma 5 from under the root.
  - id: lemma_8_repaired
    brief: repaired
    reading_of: lemma_8
    repair: The 4 of Lemma 5 is put back under the root.
    section: 3.2, Lemma 8
    claim: With an adaptive L, AGM-∞'s A_k grows by (1 + √(λ/(4L_k)))² a step, and quadratically too.
    blocks: [agm_lemmas]
    where: solver == 'agm_inf'
    value: >-
      highest(rho * max(exp(summed(where(iteration >= 2, 2 * log(1 + sqrt(convexity / (4 * lipschitz))), 0))) / first(rho, iteration == 1),
      summed(where(iteration >= 2, 1, 2 * iteration) / sqrt(lipschitz))**2 / 4), iteration >= 2)
    unit: times A_k
    needs: *every_step
    holds: value <= 1 + 1e-9
    strict: true
  - id: lemma_15
    brief: Lemma 15
    section: 4, Lemma 15
    claim: >-
      AGM-1's model q_k is at least the objective everywhere. We check it at the start x₀, once z_k and x_k have met at the
      optimum.
    blocks: [agm_error]
    where: solver == 'agm_one'
    value: last(smoothed_objective + (rho + convexity) * distance) / (first(objective) - last(mu * spread))
    unit: times the objective at x₀, at most
    needs: last(smoothed_objective - smoothed_bound) <= 1e-4 * objective
    holds: value >= 1
    strict: true
    explanation: Its proof assumes that J(x_k) ≥ J(x) for every x. No theorem of the paper needs the lemma.
    changed: It was written after its runs were made.
  - id: lemma_16
    brief: Lemma 16
    section: 4.1, Lemma 16
    claim: With an adaptive L, AGM-1's product of the 1 − a_k falls by 1 − √(λ/L′_k) a step, and quadratically too.
    blocks: [agm_lemmas]
    where: solver == 'agm_one'
    value: >-
      highest(rho / first(rho, iteration == 1)
      / min(exp(summed(where(iteration >= 2, log(1 - sqrt(convexity / (lipschitz + convexity - risk_convexity))), 0))),
      4 / first(lipschitz + convexity - risk_convexity, iteration == 1)
      / summed(where(iteration >= 2, 1, 2 * iteration) / sqrt(lipschitz + convexity - risk_convexity))**2), iteration >= 2)
    unit: of the bound
    needs: *every_step
    holds: value <= 1 + 1e-9
    strict: true
  - id: adaptive_l_is_a_tenth
    brief: the adaptive L is a tenth of the global one
    section: "3.2"
    claim: AGM's adaptive estimate of the Lipschitz constant L is often only a tenth of the global one.
    printed: 10%
    blocks: [agm_adaptive]
    where: solver.adaptive
    value: exp(mean(log(lipschitz), iteration >= 1)) / of(not solver.adaptive, last(lipschitz))
    unit: of the global L
    holds: value <= 0.1
    partly: value <= 0.3
    over: most
  - id: adaptive_is_ten_times_faster
    brief: adapting L is ten times as fast
    main: true
    section: "3.2"
    claim: Adapting the Lipschitz constant L as it runs makes AGM converge ten times as fast.
    printed: 10 times
    blocks: [agm_adaptive]
    where: solver.adaptive
    value: of(not solver.adaptive, iterations_to(0.02)) / iterations_to(0.02)
    unit: times fewer iterations to 2%
    holds: value >= 10
    partly: value >= 2
    over: most
  - id: few_trials
    brief: two or three trials a step
    section: "3.2"
    claim: AGM's search for the Lipschitz constant L ends within two or three trials, which we ask of 95% of the steps.
    printed: 2 to 3
    blocks: [agm_trials]
    value: 100 * mean(trials <= 3, iteration >= 2)
    unit: "% of the steps"
    needs: *every_step
    holds: value >= 95
    changed: >-
      It once took the mean, which γ_d and γ_u fix in advance. It then took the worst step, though the paper speaks of
      practice and gives no γ_d.
    earlier: partly
  - id: primal_smoothing_beats_the_dual
    brief: the primal beats the dual schemes
    section: "1"
    claim: On the SVM, AGM does better by smoothing the risk in the primal than by the dual and primal-dual schemes.
    blocks: [agm_schemes]
    where: solver.scheme == 'smooth_primal'
    value: &against_duals >-
      of(solver.scheme in ['dual', 'smooth_dual', 'excessive_gap'] and not solver.restart, time_to(1e-3, passes))
      / time_to(1e-3, passes)
    unit: times fewer passes to 0.1%
    holds: value >= 1.1
    partly: value >= 0.9
    over: most
    explanation: The primal needs about half the passes on adult9, with its few features and many support vectors. On web8 and Reuters the two are level.
    changed: Any lead counted, though one of 2% is less than the spacing of the recorded points.
    earlier: partly
  - id: annealed_primal_beats_the_dual
    brief: if annealed
    reading_of: primal_smoothing_beats_the_dual
    section: "1"
    claim: >-
      On the SVM, AGM does better in the primal than by the dual schemes if the smoothing is annealed, which the paper
      suggests without giving a rule.
    blocks: [agm_schemes]
    where: solver.scheme == 'anneal'
    value: *against_duals
    unit: times fewer passes to 0.1%
    holds: value >= 1.1
    partly: value >= 0.9
    over: most
  - id: optimised_prox_function
    brief: the prox-function of Section 5.6
    section: "5.6"
    claim: The data-dependent prox-function lowers the Lipschitz constant at a given ε.
    blocks: [agm_prox]
    where: solver.prox == 'printed'
    value: &of_isotropic last(lipschitz) / of(solver.prox == 'euclidean', last(lipschitz))
    unit: of the isotropic L
    holds: value <= 0.9
    partly: value < 0.999
    over: most
    explanation: >-
      Eq. 71 exchanges a minimum and a maximum, so the weights need not help. A row that is nearly orthogonal to the
      leading eigenvector gets almost no weight, and L grows without limit.
    changed: It judged our repair, not the printed weights.
    earlier: reproduced
  - id: optimised_prox_function_repaired
    brief: repaired
    reading_of: optimised_prox_function
    repair: Each weight is raised to at least the weights' mean, and the isotropic function is kept where it is better.
    section: "5.6"
    claim: >-
      The data-dependent prox-function lowers the Lipschitz constant once each weight is raised to at least their mean, and
      the isotropic function is kept where it is better.
    blocks: [agm_prox]
    where: solver.prox == 'spectral'
    value: *of_isotropic
    unit: of the isotropic L
    holds: value <= 0.9
    partly: value < 0.999
    over: most
  - id: few_power_iterations
    brief: five or six power iterations
    section: "5.6"
    claim: Five or six power iterations usually find the data's leading eigenvector, which we take as its eigenvalue to 1%.
    printed: 5 to 6
    blocks: [agm_prox]
    where: solver.prox == 'printed'
    value: last(power_iterations)
    unit: iterations
    holds: value <= 6
    over: most
  # In each race below, AGM is the fastest of its variants, and the rival the fastest of those named.
  - id: beats_the_state_of_the_art
    brief: ahead of the best SVM solvers
    main: true
    section: Abstract
    claim: AGM outperforms the best existing solvers on the SVM.
    blocks: [agm_hinge]
    where: solver == 'bmrm'
    value: of(solver in ['liblinear', 'sklearn', 'ocas', 'bmrm', 'sublbfgs'], time_to(1e-3)) / of(solver == 'agm_inf', time_to(1e-3))
    unit: times as fast to 0.1% as the best of the others
    holds: value > 1
    over: most
    explanation: >-
      The paper prints no experiment. An iteration of AGM reads all the data twice for one step, where coordinate
      descent takes n steps in a pass and skips the rows that have settled.
    changed: AGM may now use the dual scheme too.
    earlier: not reproduced
  - id: beats_the_bundle_method
    brief: ahead of BMRM on the SVM
    section: 1, outline
    claim: On the SVM, AGM is significantly faster than the bundle method, which we take as twice as fast both to 2% and to 0.1%.
    blocks: [agm_hinge_bias, agm_hinge]
    where: solver == 'bmrm'
    value: time_to(1e-3) / of(solver == 'agm_inf', time_to(1e-3))
    unit: times as fast to 0.1%
    holds: value >= 2 and time_to(0.02) / of(solver == 'agm_inf', time_to(0.02)) >= 2
    partly: value > 1 or time_to(0.02) / of(solver == 'agm_inf', time_to(0.02)) > 1
    over: most
    explanation: >-
      The bundle method converges far faster than its bound (see bmrm-2007). AGM leads most on adult9 and at λ = 10⁻⁶, where
      the bundle needs many planes. Elsewhere it is a little ahead, or behind.
    changed: >-
      AGM was once allowed the dual scheme. The cases without a bias were then added, and it is now judged as the entropy's
      claim is, which comes from the same sentence.
    earlier: reproduced
  - id: faster_with_the_entropy
    brief: much faster with the entropy
    section: "1, outline"
    claim: >-
      On the entropy-regularized problem, AGM is significantly faster than the bundle method, which we take as twice as fast
      both to 2% and to 0.1%.
    blocks: [agm_lpboost]
    where: solver == 'bmrm'
    value: time_to(1e-3) / of(solver == 'agm_inf', time_to(1e-3))
    unit: times as fast to 0.1%
    holds: value >= 2 and time_to(0.02) / of(solver == 'agm_inf', time_to(0.02)) >= 2
    partly: value > 1 or time_to(0.02) / of(solver == 'agm_inf', time_to(0.02)) > 1
    over: most
    explanation: >-
      AGM's dual scheme reaches 2% two to five times as fast, but the bundle method ends exactly once it has found the right
      stumps.
    changed: AGM was once allowed the dual scheme. It was then judged only to 0.1%, though the paper names no accuracy.
    earlier: not reproduced
  - id: f1_faster_than_rivals
    brief: fastest on the F1 loss
    question: true
    section: Abstract, and Example 3
    claim: On the F1 loss, AGM comes within 0.1% sooner than BMRM, OCAS and subLBFGS.
    blocks: [structured_f1]
    where: solver == 'bmrm'
    value: &against_rivals of(solver in ['bmrm', 'ocas', 'sublbfgs'], time_to(1e-3)) / of(solver in ['agm_inf', 'agm_one'], time_to(1e-3))
    unit: times as fast
    holds: value > 1
    over: most
    explanation: The exact maximiser costs O(n log n), and the smoothed gradient up to O(n²).
  - id: chain_hinge_faster_than_rivals
    brief: ahead of the general methods on chains
    question: true
    section: Abstract, and Example 4
    claim: On the max-margin Markov network, AGM comes within 0.1% sooner than BMRM, OCAS and subLBFGS.
    blocks: [structured_hinge]
    where: solver == 'bmrm'
    value: *against_rivals
    unit: times as fast
    holds: value > 1
    over: most
    explanation: An iteration of AGM takes forward-backward and more, where one of BMRM takes Viterbi alone.
  - id: chain_hinge_faster_than_specialised
    brief: ahead of a dual solver on chains
    question: true
    section: Abstract, and Example 4
    claim: On the max-margin Markov network, AGM comes within 0.1% sooner than a specialised dual solver.
    blocks: [structured_hinge]
    where: solver == 'sequential_dual'
    value: time_to(1e-3) / of(solver in ['agm_inf', 'agm_one'], time_to(1e-3))
    unit: times as fast
    holds: value > 1
    over: most
    explanation: The sequential dual method (2011) is younger than the paper. It updates w after every sequence.
  - id: crf_faster_than_lbfgs
    brief: ahead of L-BFGS on the CRF
    section: Example 4
    question: true
    claim: On the CRF, AGM comes within 0.01% sooner than SciPy's L-BFGS. The abstract claims this only for max-margin models.
    blocks: [structured_crf]
    where: solver == 'scipy_lbfgs'
    value: time_to(1e-4) / of(solver in ['agm_inf', 'agm_one'], time_to(1e-4))
    unit: times as fast
    holds: value > 1
    over: most
    explanation: An iteration costs AGM no less, and L-BFGS, which learns the curvature, needs about half as many.
  - id: smoothing_is_uniformly_tight
    brief: smoothing costs at most μ·D
    section: Eq. 54
    claim: The entropy-smoothed objective is never more than μ·D below the true one.
    blocks: [structured_f1, structured_hinge]
    where: solver in ['agm_inf', 'agm_one']
    value: highest((objective - smoothed_objective) / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1 + 1e-6
    strict: true
