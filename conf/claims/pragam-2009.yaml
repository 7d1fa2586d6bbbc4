paper: pragam-2009
title: Lower Bounds for BMRM and Faster Rates for Training SVMs
experiment: pragam_2009
datasets: [none, adult9, astro_ph, aut_avn, c11, ccat_small, covertype, news20_binary, real_sim, web8]
figure: figure_06
claims:
  - id: lower_bound_as_printed
    section: "3, Theorem 6"
    claim: On the printed Hadamard problem, BMRM's gap is still at least 1/(2λt) for every t < d/2.
    printed: at least d/2 iterations
    blocks: [hadamard_printed]
    value: last(iteration) / (problem.d / 2 - 1)
    unit: of the iterations claimed
    holds: value >= 1
    strict: true
    explanation: Half of the printed matrix's columns are minus the other half, so w = 0 is optimal and two planes prove it.
  - id: lower_bound_repaired
    reading_of: lower_bound_as_printed
    section: "3, Theorem 6"
    claim: With orthonormal columns, the gap is exactly 1/(2λt) for 1 ≤ t < d, so the O(1/ε) rate cannot be improved.
    printed: 1/(2λt)
    blocks: [hadamard_repaired]
    value: highest(abs(2 * lam * iteration * epsilon - 1), iteration >= 1 and iteration < problem.d)
    unit: relative deviation
    holds: value <= 1e-9
    strict: true
  - id: bound_26
    section: "4.1, Eq. 26"
    claim: With the global L, the duality gap is at most 4·L·D₂/((k+1)(k+2)), with and without a bias.
    blocks: [pragam_bound]
    where: not solver.adaptive
    value: highest(duality_gap * (iteration + 1) * (iteration + 2) / (4 * lipschitz * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: adaptive_keeps_the_rate
    section: "5"
    claim: Estimating L on the way leaves that rate as it is.
    blocks: [pragam_bound]
    where: solver.adaptive
    value: >-
      highest(duality_gap * (iteration + 1) * (iteration + 2) / (4 * spread), iteration >= 1)
      / of(not solver.adaptive, last(lipschitz))
    unit: of the bound for the global L
    holds: value <= 2
  - id: fewer_iterations_than_line_search_bmrm
    section: "5, Figures 1 and 6"
    claim: Iteration for iteration, Pragam's error falls faster than that of the line-search bundle method.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: >-
      of(solver == 'bmrm_dual_ls', lowest(suboptimality, iteration <= 300)) / lowest(suboptimality, iteration <= 300)
    unit: times smaller an error after 300 iterations
    needs: last(iteration) >= 300 or status == 'converged'
    holds: value > 1
    over: most
    explanation: >-
      Pragam's bound begins to fall only after about ‖X‖₂/√(λn) iterations, which on adult9 and web8 is more
      than 300 at the paper's λ.
  - id: fewer_iterations_than_batch_pegasos
    section: "5, Figures 1 and 6"
    claim: Iteration for iteration, Pragam's error falls faster than that of batch Pegasos.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: >-
      of(solver == 'pegasos_n', lowest(suboptimality, iteration <= 300)) / lowest(suboptimality, iteration <= 300)
    unit: times smaller an error after 300 iterations
    needs: last(iteration) >= 300 or status == 'converged'
    holds: value > 1
    over: most
  - id: qp_bmrm_is_also_fast
    section: "5, Figures 1 and 6"
    claim: The bundle method with the full QP needs few iterations too, which we read as no more than Pragam.
    blocks: [pragam_curves]
    where: solver == 'bmrm'
    value: iterations_to(0.02) / of(solver == 'pragam', iterations_to(0.02))
    unit: times Pragam's iterations to 2%
    holds: value <= 1
    partly: value <= 3
    over: most
  - id: liblinear_is_much_faster
    section: "5, Figures 2 and 7"
    claim: LIBLINEAR is much faster than all the other methods.
    blocks: [pragam_curves]
    where: solver == 'liblinear'
    value: of(solver != 'liblinear' and solver != 'dual_cd', time_to(0.02)) / time_to(0.02)
    unit: times as fast to 2% as the next
    holds: value >= 3
    partly: value > 1
    over: most
  - id: competitive_at_high_accuracy
    section: "5, Figures 2 and 7"
    claim: At high accuracy, Pragam takes less time than the line-search bundle method and one-example Pegasos.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: of(solver in ['bmrm_dual_ls', 'pegasos_1'], time_to(1e-3)) / time_to(1e-3)
    unit: times as fast to 0.1%
    holds: value > 1
    over: most
  - id: slow_to_generalize
    section: "5, Figures 4 and 9"
    claim: Pragam is not quick to reach a good test accuracy.
    blocks: [pragam_curves]
    where: solver == 'pragam'
    value: >-
      until(at_best(test_accuracy) >= last(at_best(test_accuracy)) - 0.5, cpu_seconds)
      / of(solver == 'liblinear', until(at_best(test_accuracy) >= last(at_best(test_accuracy)) - 0.5, cpu_seconds))
    unit: times LIBLINEAR's time to come within half a point of its final accuracy
    needs: lowest(relative_suboptimality) <= 0.02
    holds: value > 1
    over: most
  - id: same_accuracy_in_the_end
    section: "5, Figures 3, 4, 8 and 9"
    claim: In the end all the solvers reach very similar test accuracy.
    blocks: [pragam_curves]
    where: solver != 'dual_cd' and lowest(relative_suboptimality) <= 0.02
    value: abs(last(at_best(test_accuracy)) - of(solver == 'dual_cd', last(at_best(test_accuracy))))
    unit: points from dual coordinate descent, among runs within 2% of the optimum
    needs: of(solver == 'dual_cd', lowest(relative_suboptimality)) <= 0.02
    holds: value <= 1
    explanation: >-
      No case speaks against it. On unscaled covertype only the bundle method comes near the optimum, which leaves
      nothing to compare it with.
  - id: bias_is_no_less_accurate
    section: "5, Figures 3 and 4"
    claim: Pragam-b's solution is always as accurate as the solution without a bias, or nearly so.
    blocks: [pragam_curves, pragam_bias]
    where: block == 'pragam_bias'
    value: >-
      last(at_best(test_accuracy)) - of(solver == 'pragam' and not problem.intercept, last(at_best(test_accuracy)))
    unit: points more accurate
    needs: >-
      last(gap) <= 0.05 * objective
      and of(solver == 'pragam' and not problem.intercept, last(gap) / objective) <= 0.05
    holds: value >= -0.5
    explanation: No case speaks against it, but on some data Pragam ends far from the optimum, with or without a bias.
  - id: bias_gets_there_sooner
    section: "5, Figures 3 and 4"
    claim: In most cases Pragam-b reaches a given test accuracy in fewer iterations than Pragam.
    blocks: [pragam_curves, pragam_bias]
    where: block == 'pragam_bias'
    value: >-
      mean(at_best(test_accuracy), iteration >= 1 and iteration <= 100)
      - of(solver == 'pragam' and not problem.intercept, mean(at_best(test_accuracy), iteration >= 1 and iteration <= 100))
    unit: points more accurate over the first 100 iterations
    needs: last(iteration) >= 100 or status == 'converged'
    holds: value > 0
    over: most
    explanation: >-
      Most of our sets are stand-ins, and the paper's Pragam starts at random and does not give its rule for L.
  - id: linear_time_projection
    section: Appendix B
    claim: The projection onto a box and a hyperplane takes O(n) time.
    untested: No run records it. The unit tests count the variables that it visits, and benchmarks/projection.py times it.
  - id: pragam_bound_on_chains
    section: Eq. 26 and Appendix E.1
    claim: Pragam's duality gap on the max-margin Markov network stays below μ·D₂, which falls as 1/k².
    blocks: [structured_pragam]
    where: solver == 'pragam'
    value: highest(duality_gap / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: pragam_needs_fewer_iterations_on_chains
    section: 4.1 and 4.2
    question: true
    claim: On the max-margin Markov network, Pragam comes within 2% in fewer iterations than BMRM.
    blocks: [structured_pragam]
    where: solver == 'bmrm'
    value: iterations_to(0.02) / of(solver == 'pragam', iterations_to(0.02))
    unit: times as few
    holds: value > 1
    explanation: The paper compares worst-case bounds. Pragam's gap stays close to its bound, and BMRM's far below its own.
