paper: pragam-2009
title: Lower Bounds for BMRM and Faster Rates for Training SVMs
experiment: pragam_2009
datasets: [adult9, astro_ph, aut_avn, c11, ccat_small, covertype, news20_binary, real_sim, web8]
figure: figure_06
claims:
  - id: lower_bound_as_printed
    brief: Theorem 6, the lower bound
    main: true
    section: 3, Theorem 6
    claim: >-
      BMRM's rate of O(1/ε) cannot be improved: on the printed Hadamard problem its gap is at least 1/(2λt) at every
      iteration t < d/2.
    printed: at least d/2 iterations
    blocks: [hadamard_printed]
    value: last(iteration) / (problem.d / 2 - 1)
    unit: of the iterations claimed
    holds: value >= 1
    strict: true
    explanation: Half of the printed matrix's columns are minus the other half, so w = 0 is optimal and two planes prove it.
  - id: lower_bound_repaired
    brief: repaired
    reading_of: lower_bound_as_printed
    repair: The columns of the matrix are made orthonormal, and the risk is shifted so that it is never negative.
    section: 3, Theorem 6
    claim: >-
      On a Hadamard problem with orthonormal columns, BMRM's gap is exactly 1/(2λt) for 1 ≤ t < d, so its rate of O(1/ε)
      cannot be improved.
    printed: 1/(2λt)
    blocks: [hadamard_repaired]
    value: highest(abs(2 * lam * iteration * epsilon - 1), iteration >= 1 and iteration < problem.d)
    unit: relative deviation
    holds: value <= 1e-9
    strict: true
  - id: theorem_7
    brief: Theorem 7
    section: 3, Theorem 7
    claim: On the printed Hadamard problem, BMRM's best iterate is at least 1/(2λt) above the optimum.
    printed: 1/(2λt)
    blocks: [hadamard_printed]
    value: lowest(suboptimality) * 2 * lam * max(last(iteration), 1)
    unit: of the bound
    holds: value >= 1
    strict: true
    explanation: The starting point w = 0 is optimal.
  - id: theorem_7_repaired
    brief: repaired
    reading_of: theorem_7
    repair: >-
      The columns of the matrix are made orthonormal, and the risk is shifted so that it is never negative. The starting
      point is left out.
    section: 3, Theorem 7
    claim: >-
      On a Hadamard problem with orthonormal columns, each iterate of BMRM after the start is at least 1/(2λt) above the
      optimum while t < d.
    blocks: [hadamard_repaired]
    value: lowest(suboptimality * 2 * lam * iteration, iteration >= 1 and iteration < problem.d)
    unit: of the bound
    holds: value >= 1
    strict: true
  - id: bound_26
    brief: bound (26)
    main: true
    section: 4.1, Eq. 26
    claim: >-
      Pragam trains an SVM in O(1/√ε) iterations: with the global L, its duality gap after k is at most 4·L·D₂/((k+1)(k+2)),
      with and without a bias.
    blocks: [pragam_bound]
    where: not solver.adaptive
    value: highest(duality_gap * (iteration + 1) * (iteration + 2) / (4 * lipschitz * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: bound_26_from_a_random_start
    brief: from a random start
    reading_of: bound_26
    section: 4.1, Eq. 26
    claim: >-
      Pragam's duality gap is within bound (26) from a random α, as printed, and not only from our start at the centre of
      d₂.
    blocks: [pragam_random_start]
    value: highest(duality_gap * (iteration + 1) * (iteration + 2) / (4 * lipschitz * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: adaptive_keeps_the_rate
    brief: an adaptive L keeps the rate
    section: "5"
    claim: Pragam keeps its rate of O(1/k²) when it estimates the Lipschitz constant L on the way.
    blocks: [pragam_bound]
    where: solver.adaptive
    value: >-
      highest(duality_gap * (iteration + 1) * (iteration + 2) / (4 * spread), iteration >= 1) / of(not solver.adaptive,
      last(lipschitz))
    unit: of the bound for the global L
    holds: value <= 2
  - id: square_root_of_lambda
    brief: iterations grow as 1/√λ
    section: "4.1"
    claim: Pragam's iterations to a given gap grow as 1/√λ, and not as 1/λ.
    printed: "0.5"
    blocks: [pragam_rate_in_lambda]
    where: lam == 1e-4
    value: log10(until(gap <= 1e-3, iteration) / of(lam == 1e-2, until(gap <= 1e-3, iteration))) / 2
    unit: exponent of 1/λ
    holds: value < 0.75
    changed: >-
      It asked for the bound's own growth, to within a fifth, though an upper bound does not fix the ratio of two counts.
      The exponent must now be nearer ½ than 1.
    earlier: partly
  - id: fewer_iterations_than_line_search_bmrm
    brief: fewer iterations than ls-bmrm
    main: true
    section: 5, Figures 1 and 6
    claim: Iteration for iteration, Pragam's error falls faster than that of the line-search bundle method.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: of(solver == 'bmrm_dual_ls', iterations_to(0.02)) / iterations_to(0.02)
    unit: times fewer iterations to 2%
    holds: value > 1
    over: most
    changed: It compared the errors at iteration 300, when on the paper's own data neither method is near the optimum.
    earlier: reproduced
  - id: ahead_of_line_search_bmrm_early
    brief: after 300 iterations
    reading_of: fewer_iterations_than_line_search_bmrm
    section: 5, Figures 1 and 6
    claim: After only 300 iterations, Pragam's error is already below that of the line-search bundle method.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: of(solver == 'bmrm_dual_ls', lowest(suboptimality, iteration <= 300)) / lowest(suboptimality, iteration <= 300)
    unit: times smaller an error
    needs: last(iteration) >= 300 or status == 'converged'
    holds: value > 1
    over: most
    explanation: >-
      Pragam's bound begins to fall only after about ‖X‖₂/√(λn) iterations, which on adult9 and web8 is more than 300 at the
      paper's λ.
  - id: ahead_on_unscaled_covertype
    brief: on unscaled Covertype
    reading_of: fewer_iterations_than_line_search_bmrm
    section: 5 and Appendix D
    claim: >-
      On Covertype's raw features, Pragam's error after a thousand iterations is at most half that of the line-search bundle
      method.
    blocks: [pragam_unscaled]
    where: solver == 'pragam'
    value: of(solver == 'bmrm_dual_ls', lowest(suboptimality, iteration <= 1000)) / lowest(suboptimality, iteration <= 1000)
    unit: times smaller an error
    needs: last(iteration) >= 1000 or status == 'converged'
    holds: value >= 2
    partly: value > 1.1
    explanation: >-
      On the raw features the line search and Pegasos never leave their start, and Pragam moves little. Only the bundle
      method with its QP nears the optimum.
  - id: fewer_iterations_than_batch_pegasos
    brief: fewer than batch Pegasos
    section: 5, Figures 1 and 6
    claim: Iteration for iteration, Pragam's error falls faster than that of batch Pegasos.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: of(solver == 'pegasos_n', iterations_to(0.02)) / iterations_to(0.02)
    unit: times fewer iterations to 2%
    holds: value > 1
    over: most
    changed: It compared the errors at iteration 300, when on the paper's own data neither method is near the optimum.
    earlier: reproduced
  - id: qp_bmrm_is_also_fast
    brief: qp-bmrm is also fast
    section: 5, Figures 1 and 6
    claim: The bundle method with the full QP needs few iterations, which we read as no more than Pragam.
    blocks: [pragam_curves]
    where: solver == 'bmrm'
    value: iterations_to(0.02) / of(solver == 'pragam', iterations_to(0.02))
    unit: times Pragam's iterations to 2%
    holds: value <= 1
    partly: value <= 3
    over: most
  - id: liblinear_is_much_faster
    brief: LIBLINEAR is much faster
    section: 5, Figures 2 and 7
    claim: LIBLINEAR is much faster than Pragam, Pegasos and the bundle methods.
    blocks: [pragam_race]
    where: solver == 'liblinear'
    value: of(solver != 'liblinear' and solver != 'dual_cd', time_to(0.02)) / time_to(0.02)
    unit: times as fast to 2% as the next
    counted: none
    holds: value >= 3
    partly: value > 1
    over: most
    explanation: It is over four times as fast as the next on web8, but less than twice as fast on adult9.
  - id: liblinear_needs_fewer_iterations
    brief: LIBLINEAR needs far fewer iterations
    section: 5, Figures 1 and 6
    claim: >-
      LIBLINEAR needs far fewer iterations than Pragam, Pegasos and the bundle methods. Our dual coordinate descent, the
      same method, counts them.
    blocks: [pragam_curves]
    where: solver == 'dual_cd'
    value: of(solver in ['pragam', 'bmrm', 'bmrm_dual_ls', 'pegasos_n'], iterations_to(0.02)) / iterations_to(0.02)
    unit: times fewer iterations to 2% than the next
    holds: value >= 3
    partly: value > 1
    over: most
  - id: slow_at_low_accuracy
    brief: not fast at low accuracy
    section: 5, Figures 2 and 7
    claim: "Pragam is not fast to a low accuracy such as 0.001: a bundle method or Pegasos gets there sooner."
    blocks: [pragam_race]
    where: solver == 'pragam'
    value: >-
      until(suboptimality <= 1e-3, cpu_seconds) / of(solver in ['bmrm', 'bmrm_dual_ls', 'pegasos_1', 'pegasos_n'],
      until(suboptimality <= 1e-3, cpu_seconds))
    unit: times the time of the fastest of those
    holds: value > 1
    over: most
  - id: competitive_at_high_accuracy
    brief: competitive at high accuracy
    section: 5, Figures 2 and 7
    claim: At high accuracy, Pragam takes less time than the line-search bundle method and one-example Pegasos.
    blocks: [pragam_race]
    where: solver == 'pragam'
    value: of(solver in ['bmrm_dual_ls', 'pegasos_1'], time_to(1e-3)) / time_to(1e-3)
    unit: times as fast to 0.1%
    holds: value > 1
    over: most
  - id: pegasos_diverges_on_adult
    brief: Pegasos diverges on adult9
    section: Appendix D, Figures 6 and 7
    claim: On adult9 Pegasos diverges, which we take as staying above its start for a hundred passes.
    blocks: [pragam_curves]
    where: solver in ['pegasos_1', 'pegasos_n'] and requested_dataset == 'adult9'
    value: until(objective < first(objective), passes)
    unit: passes until it is below its start
    holds: value >= 100
    partly: value >= 10
    over: any
  - id: slow_to_generalize
    brief: slow to generalize
    section: 5, Figures 4 and 9
    claim: >-
      Although Pragam lowers the objective faster than the line-search bundle method, it is slower to reach a good test
      accuracy.
    blocks: [pragam_race]
    where: solver == 'pragam'
    value: >-
      until(iteration > highest(iteration, at_best(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) -
      0.5), cpu_seconds) / of(solver == 'bmrm_dual_ls', until(iteration > highest(iteration, at_best(test_accuracy) <
      of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5), cpu_seconds))
    unit: times the time of ls-bmrm to stay within half a point of the optimum's accuracy
    counted: iteration
    needs: first(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5
    holds: value > 1
    over: most
    explanation: >-
      It holds on web8 and on the stand-ins. On adult9 the line search is the first to touch that accuracy, but keeps
      falling back from it, and Pragam settles there far sooner.
    changed: It raced LIBLINEAR, which is a claim of its own, and took the first visit to an accuracy.
    earlier: reproduced
  - id: iterates_are_not_sparse
    brief: its iterates are not sparse
    section: "5"
    claim: Pragam's iterates are not sparse in the training examples.
    untested: >-
      It holds by construction, so no run can refute it. Every example has a positive weight in the first step, and each
      later iterate is a convex combination that keeps a share of that step.
  - id: same_accuracy_in_the_end
    brief: the same accuracy in the end
    section: 5, Figures 3, 4, 8 and 9
    claim: In the end Pragam, Pegasos, LIBLINEAR and the bundle methods reach very similar test accuracy.
    blocks: [pragam_curves]
    where: solver != 'dual_cd'
    value: abs(last(at_best(test_accuracy)) - of(solver == 'dual_cd', last(at_best(test_accuracy))))
    unit: points from dual coordinate descent
    needs: max(lowest(relative_suboptimality), of(solver == 'dual_cd', lowest(relative_suboptimality))) <= 0.02
    holds: value <= 1
    changed: It hid the runs that ended more than 2% above the optimum. They now show as undecided.
    earlier: reproduced
  - id: bias_is_no_less_accurate
    brief: a bias costs no accuracy
    section: 5, Figures 3 and 4
    claim: >-
      The solution of Pragam-b, which is Pragam with a bias, is always as accurate as the solution without one, or nearly
      so.
    blocks: [pragam_curves, pragam_bias]
    where: block == 'pragam_bias'
    value: last(at_best(test_accuracy)) - of(solver == 'pragam' and not problem.intercept, last(at_best(test_accuracy)))
    unit: points more accurate
    needs: last(gap) <= 0.05 * objective and of(solver == 'pragam' and not problem.intercept, last(gap) / objective) <= 0.05
    holds: value >= -0.5
    changed: The run without a bias must now be near its optimum too.
    earlier: partly
  - id: bias_gets_there_sooner
    brief: Pragam-b needs fewer iterations
    section: 5, Figures 3 and 4
    claim: In most cases Pragam-b, which is Pragam with a bias, reaches a given test accuracy in fewer iterations than Pragam.
    blocks: [pragam_curves, pragam_bias]
    where: block == 'pragam_bias'
    value: >-
      of(solver == 'pragam' and not problem.intercept, until(iteration > highest(iteration, at_best(test_accuracy) <
      of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5), iteration)) / until(iteration > highest(iteration,
      at_best(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5), iteration)
    unit: times fewer iterations to within half a point of the optimum's accuracy
    needs: first(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5
    holds: value > 1
    over: most
    explanation: It holds on web8 and on most stand-ins. On adult9 Pragam-b needs about fourteen times the iterations.
    changed: >-
      It once averaged the accuracy over the first iterations. It then took the first visit to an accuracy, which can be
      luck. The accuracy must now stay there.
    earlier: reproduced
  - id: bias_gets_there_in_less_time
    brief: Pragam-b needs less time
    section: 5, Figures 3 and 4
    claim: In most cases Pragam-b, which is Pragam with a bias, reaches a given test accuracy in less time than Pragam.
    blocks: [pragam_race, pragam_bias_race]
    where: block == 'pragam_bias_race'
    value: >-
      of(solver == 'pragam' and not problem.intercept, until(iteration > highest(iteration, at_best(test_accuracy) <
      of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5), cpu_seconds)) / until(iteration > highest(iteration,
      at_best(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5), cpu_seconds)
    unit: times as fast
    needs: first(test_accuracy) < of(solver == 'dual_cd', last(at_best(test_accuracy))) - 0.5
    holds: value > 1
    over: most
    explanation: >-
      Pragam-b takes twice the time on web8, where its costlier steps outweigh the few that it saves, and over fifteen
      times on adult9.
    changed: It took the first visit to an accuracy, which can be luck. The accuracy must now stay there.
    earlier: partly
  - id: pragam_bound_on_multiclass
    brief: the multiclass hinge
    section: "1"
    claim: "Pragam keeps its rate on the multiclass hinge: the gap stays below μ·D₂."
    blocks: [pragam_multiclass]
    where: solver == 'pragam' and not solver.adaptive
    value: highest(duality_gap / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: linear_time_projection
    brief: projection in linear time
    section: Appendix B
    claim: The projection onto a box and a hyperplane takes O(n) time.
    untested: No run records it. The unit tests count the variables that it visits, and benchmarks/projection.py times it.
  - id: pragam_bound_on_chains
    brief: the max-margin Markov network
    section: Eq. 26 and Appendix E.1
    claim: Pragam's duality gap on the max-margin Markov network stays below μ·D₂, which falls as 1/k².
    blocks: [structured_pragam]
    where: solver == 'pragam' and not solver.adaptive
    value: highest(duality_gap / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
    changed: With an adaptive L the bound holds by construction, so only the global L is judged.
    earlier: reproduced
  - id: pragam_bound_on_the_crf
    brief: Gaussian-process sequence labeling
    section: Appendix E.2
    claim: "Pragam keeps its rate on Gaussian-process sequence labeling: the gap stays below μ·d₂."
    blocks: [pragam_crf]
    where: solver == 'pragam' and not solver.adaptive
    value: highest(duality_gap / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: pragam_needs_fewer_iterations_on_chains
    brief: fewer iterations than BMRM on chains
    question: true
    section: 4.1 and 4.2
    claim: On the max-margin Markov network, Pragam comes within 2% in fewer iterations than BMRM.
    blocks: [structured_pragam]
    where: solver == 'bmrm'
    value: iterations_to(0.02) / of(solver == 'pragam', iterations_to(0.02))
    unit: times as few
    holds: value > 1
    explanation: The paper compares worst-case bounds. Pragam's gap stays close to its bound, and BMRM's far below its own.
