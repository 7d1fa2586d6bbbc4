paper: bmrm-2007
title: Bundle Methods for Machine Learning
experiment: bmrm_2007
datasets: [adult9, astro_ph, aut_avn, c11, ccat, covertype, kdd99, news20_binary, real_sim, web8]
figure: figure_03
claims:
  - id: gap_never_rises
    section: 3.2, Lemma 1
    claim: The gap ε never rises.
    blocks: [bmrm_gaps, bmrm_more_gaps, bmrm_losses, bmrm_regularizers]
    value: highest(epsilon - least(epsilon))
    unit: greatest rise
    holds: value <= 1e-10
    strict: true
  - id: gap_bounds_the_error
    section: 3.2, Lemma 1
    claim: The gap ε is at least the best iterate's distance from the optimum.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver != 'pegasos_n'
    # At every iteration the surplus is J* less the lower bound. A thinned trace need not hold each best
    # iterate, so the measured objective is compared only at the end, where it does.
    value: min(lowest(optimum_upper - lower_bound), last(epsilon) - (objective - optimum_upper))
    unit: least surplus
    holds: value >= -1e-10
    strict: true
  - id: theorem_5_any_loss
    section: 4, Theorem 5, Eq. 13
    claim: A gap of ε takes at most log₂(λJ(0)/G²) + 8G²/(λε) − 4 iterations.
    blocks: [bmrm_bound_nonsmooth, bmrm_bound_smooth]
    value: >-
      highest(iteration / ceil(log2(lam * first(objective) / highest(gradient_norm)**2)
      + 8 * highest(gradient_norm)**2 / (lam * epsilon) - 4),
      epsilon > 0 and epsilon < min(first(objective), 4 * highest(gradient_norm)**2 / lam))
    unit: of the bound, at worst
    holds: value <= 1
    strict: true
  - id: theorem_5_smooth_loss
    section: 4, Theorem 5, Eq. 14
    claim: With a bounded Hessian the iterations are at most Eq. 14, whose middle term is taken from the proof.
    blocks: [bmrm_bound_smooth]
    value: >-
      highest(iteration / ceil(max(0, log2(lam * first(objective) / (4 * highest(gradient_norm)**2)))
      + 4 / lam * max(0, 8 * highest(gradient_norm)**2 / lam - hessian_bound)
      + 4 * hessian_bound / lam * log(hessian_bound / (2 * epsilon))),
      epsilon > 0 and epsilon < hessian_bound / 2)
    unit: of the bound, at worst
    holds: value <= 1
    strict: true
  - id: linear_on_a_smooth_loss
    section: "4"
    claim: On a differentiable loss the gap falls linearly.
    blocks: [bmrm_bound_smooth]
    needs: iterations >= 10
    value: fit(log(epsilon), iteration, epsilon > 0)
    unit: R² of log ε against iterations
    holds: value >= 0.9
    partly: value >= 0.8
    explanation: A run that converges within 10 iterations, as at λ = 1, is too short to fit and stays undecided.
  - id: linear_on_the_hinge
    section: 6, Figures 2 and 4
    claim: The gap falls linearly on the hinge too, although the theory promises less.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    needs: iterations >= 20 and last(epsilon) <= 0.01 * first(epsilon)
    value: fit(log(epsilon), iteration, iteration >= 10 and epsilon > 0)
    unit: R² of log ε against iterations
    holds: value >= 0.9
    partly: value >= 0.8
    over: most
  - id: fastest_at_first
    section: 6, Figure 2
    claim: The gap falls faster at first (the paper says superlinearly) than in the linear phase that follows.
    blocks: [bmrm_gaps]
    needs: iterations >= 20
    value: >-
      slope(log(epsilon), iteration, iteration <= iterations / 4)
      / slope(log(epsilon), iteration, iteration > iterations / 4 and epsilon > 0)
    unit: times the later rate, in the first quarter
    holds: value > 1
    over: most
  - id: small_lambda_is_slower
    section: 4 and 6
    claim: Iterations grow as λ falls, but by less than the 1/λ of the bound.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    where: lam == 1e-4
    value: until(epsilon <= 1e-3, iteration) / of(lam == 1e-2, until(epsilon <= 1e-3, iteration))
    unit: times the iterations, for a hundredth of λ
    holds: 1 < value < 100
  - id: few_planes
    section: "3.3"
    claim: The QP typically has tens to hundreds of variables.
    printed: 10s to 100s
    blocks: [bmrm_gaps, bmrm_more_gaps]
    value: until(epsilon <= 1e-3, iteration)
    unit: planes at ε = 0.001
    holds: value < 1000
    over: most
  - id: qp_beats_pegasos
    section: 6, Figure 3
    claim: The QP variant reaches the optimum + 0.001 sooner than batch Pegasos.
    blocks: [bmrm_comparison]
    where: solver == 'bmrm'
    value: &lead >-
      of(solver == 'pegasos_n', until(suboptimality <= 0.001, cpu_seconds))
      / until(suboptimality <= 0.001, cpu_seconds)
    unit: times as fast
    holds: value > 1
    explanation: >-
      The QP variant needs fewer iterations on both sets (see the times of Figure 3). On the stand-in for astro-ph, which has an
      eighth of its rows, a pass over the data is so cheap that keeping the bundle and solving the QP cancel that lead.
  - id: line_search_beats_pegasos
    section: 6, Figures 3 and 5 to 10
    claim: On most data the line-search variant also reaches the optimum + 0.001 sooner than batch Pegasos.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver == 'bmrm_dual_ls'
    value: *lead
    unit: times as fast
    holds: value > 1
    over: most
    explanation: The paper's text gives no λ for Figures 5 to 10, so the grid is ours.
  - id: line_search_converges_alike
    section: "5"
    claim: The line-search variant converges essentially as the QP variant does.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver == 'bmrm_dual_ls'
    value: >-
      until(suboptimality <= 0.001, iteration)
      / of(solver == 'bmrm', until(suboptimality <= 0.001, iteration))
    unit: times the QP variant's iterations to the optimum + 0.001
    holds: value <= 2
    partly: value <= 10
    over: most
    explanation: One averaged plane keeps none of the curvature that a bundle gathers, which tells at small λ and on unscaled features.
  - id: slow_to_finish
    section: 6, Figure 3
    claim: The line search and Pegasos need many more iterations than the QP to close in on the optimum.
    blocks: [bmrm_comparison]
    where: solver != 'bmrm'
    value: iterations_to(1e-4) / of(solver == 'bmrm', iterations_to(1e-4))
    unit: times the QP variant's iterations to a relative 1e-4
    holds: value >= 3
    partly: value > 1
  - id: any_loss_and_regularizer
    section: 2 and 3
    claim: One method solves any convex loss, decomposable or not, with any regularizer that has a smooth dual.
    blocks: [bmrm_losses, bmrm_regularizers]
    where: solver == 'bmrm'
    value: last(epsilon) / objective
    unit: relative gap at the end
    holds: value <= 1e-6
  - id: svmperf_is_a_special_case
    section: "3.4"
    claim: On the binary hinge the method performs the same operations as SVMPerf.
    untested: riskbench does not run SVMPerf.
