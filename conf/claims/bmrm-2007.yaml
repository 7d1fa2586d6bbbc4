paper: bmrm-2007
title: Bundle Methods for Machine Learning
experiment: bmrm_2007
datasets: [adult9, astro_ph, aut_avn, c11, ccat, covertype, kdd99, news20_binary, real_sim, web8]
figure: figure_11
claims:
  - id: gap_never_rises
    brief: the gap never rises
    section: 3.2, Lemma 1
    claim: BMRM's gap ε, between its least objective and its lower bound, never rises.
    blocks: [bmrm_gaps, bmrm_more_gaps, bmrm_losses, bmrm_regularizers]
    value: highest(epsilon - least(epsilon))
    unit: greatest rise
    holds: value <= 1e-10
    strict: true
  - id: gap_bounds_the_error
    brief: it bounds the error
    section: 3.2, Lemma 1
    claim: BMRM's gap ε is at least its best iterate's distance from the optimum.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver != 'pegasos_n'
    value: min(lowest(optimum_upper - lower_bound), last(epsilon) - (objective - optimum_upper))
    unit: least surplus
    holds: value >= -1e-10
    strict: true
    changed: A thinned trace need not hold each best iterate, so the measured objective is now compared only at the end.
    earlier: reproduced
  - id: theorem_4_any_loss
    brief: Theorem 4
    section: 4, Theorem 4, Eq. 11
    claim: Each step of BMRM lowers its gap ε by at least (ε/2)·min(1, λε/(4G²)), where G bounds the subgradients.
    blocks: [bmrm_bound_nonsmooth, bmrm_bound_smooth]
    value: >-
      lowest((previous(epsilon) - epsilon) / (previous(epsilon) / 2 * min(1, lam * previous(epsilon) / (4 *
      highest(gradient_norm)**2))), previous(epsilon) > 1e-9)
    unit: times the bound, at worst
    holds: value >= 1 - 1e-6
    strict: true
  - id: theorem_4_smooth_loss
    brief: Theorem 4 on a smooth loss
    section: 4, Theorem 4, Eq. 12
    claim: With a Hessian of at most H, each step of BMRM lowers a gap ε below H/2 by at least λε/(4H).
    blocks: [bmrm_bound_smooth]
    value: >-
      lowest((previous(epsilon) - epsilon) / (lam * previous(epsilon) / (4 * hessian_bound)), 1e-9 < previous(epsilon) <
      hessian_bound / 2)
    unit: times the bound, at worst
    holds: value >= 1 - 1e-6
    strict: true
  - id: theorem_5_any_loss
    brief: Theorem 5
    main: true
    section: 4, Theorem 5, Eq. 13
    claim: "On any convex loss, BMRM reaches a gap of ε in O(1/(λε)) iterations: at most log₂(λJ(0)/G²) + 8G²/(λε) − 4."
    blocks: [bmrm_bound_nonsmooth, bmrm_bound_smooth]
    value: >-
      highest(iteration / ceil(log2(lam * first(objective) / highest(gradient_norm)**2) + 8 * highest(gradient_norm)**2 /
      (lam * epsilon) - 4), epsilon > 0 and epsilon < min(first(objective), 4 * highest(gradient_norm)**2 / lam))
    unit: of the bound, at worst
    holds: value <= 1
    strict: true
  - id: theorem_5_smooth_loss
    brief: Theorem 5 on a smooth loss
    section: 4, Theorem 5, Eq. 14
    claim: "With a Hessian of at most H, BMRM reaches a gap of ε in O(log 1/ε) iterations: at most those of Eq. 14."
    blocks: [bmrm_bound_smooth]
    value: >-
      highest(iteration / max(1, ceil(log2(lam * first(objective) / (4 * highest(gradient_norm)**2)) + 4 / lam * max(0,
      hessian_bound - 8 * highest(gradient_norm)**2 / lam) + 4 * hessian_bound / lam * log(hessian_bound / (2 * epsilon)))),
      epsilon > 0 and epsilon < hessian_bound / 2)
    unit: of the bound, at worst
    holds: value <= 1
    strict: true
    changed: It took the middle term from the proof, and not as printed.
    earlier: reproduced
  - id: theorem_5_smooth_loss_repaired
    brief: as the proof has it
    reading_of: theorem_5_smooth_loss
    repair: The middle term is max(0, 8G²/λ − H), as in the proof, and not its reverse.
    section: 4, Theorem 5, Eq. 14
    claim: With a Hessian of at most H, BMRM reaches a gap of ε within the iterations that the proof of Eq. 14 gives.
    blocks: [bmrm_bound_smooth]
    value: >-
      highest(iteration / ceil(max(0, log2(lam * first(objective) / (4 * highest(gradient_norm)**2))) + 4 / lam * max(0, 8 *
      highest(gradient_norm)**2 / lam - hessian_bound) + 4 * hessian_bound / lam * log(hessian_bound / (2 * epsilon))),
      epsilon > 0 and epsilon < hessian_bound / 2)
    unit: of the bound, at worst
    holds: value <= 1
    strict: true
  - id: linear_on_a_smooth_loss
    brief: linear convergence on a smooth loss
    main: true
    section: "4"
    claim: On a differentiable loss BMRM's gap falls linearly, that is, by a constant factor at each iteration.
    blocks: [bmrm_bound_smooth]
    value: fit(log(epsilon), iteration, epsilon > 0)
    unit: R² of log ε against iterations
    needs: iterations >= 10
    holds: value >= 0.9 and fit(log(epsilon), iteration, epsilon > 0) > fit(log(epsilon), log(iteration), epsilon > 0)
    partly: value >= 0.8 and fit(log(epsilon), iteration, epsilon > 0) > fit(log(epsilon), log(iteration), epsilon > 0)
    changed: A 1/t curve passed. A line in t must now also fit log ε better than a line in log t.
    earlier: partly
  - id: linear_on_the_hinge
    brief: linear convergence on the hinge
    section: 6, Figures 2 and 4
    claim: After a first phase BMRM's gap falls linearly on the hinge loss, although the theory promises less.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    value: fit(log(epsilon), iteration, iteration > iterations / 4 and epsilon > 0)
    unit: R² of log ε against iterations, after the first quarter
    needs: iterations >= 20 and last(epsilon) <= 0.01 * first(epsilon)
    holds: value >= 0.9 and value > fit(log(epsilon), log(iteration), iteration > iterations / 4 and epsilon > 0)
    over: most
    explanation: It holds on adult9 at every λ. On web8 the curve bends, and a power of t fits it better.
    changed: >-
      A 1/t curve passed, so a line in t must now fit log ε better than a line in log t. The fit also leaves out the first
      quarter, and not ten iterations, since the paper sets the first phase apart.
    earlier: reproduced
  - id: fastest_at_first
    brief: a fast phase, then a linear one
    section: 6, Figure 2
    claim: BMRM's gap falls faster at first than in a linear phase that follows.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    value: >-
      slope(log(epsilon), iteration, iteration <= iterations / 4) / slope(log(epsilon), iteration, iteration > iterations /
      4 and epsilon > 0)
    unit: times the later rate, in the first quarter
    needs: iterations >= 20
    holds: >-
      value > 1 and fit(log(epsilon), iteration, iteration > iterations / 4 and epsilon > 0) > fit(log(epsilon),
      log(iteration), iteration > iterations / 4 and epsilon > 0)
    over: most
    explanation: >-
      The first quarter is steeper in every case. On adult9 a linear phase follows, but on web8 a power of t fits the rest
      better.
    changed: >-
      A 1/t curve passed, so the later phase must now be linear. The runs of Figure 4 were then added, which include the
      paper's own data.
    earlier: not reproduced
  - id: superlinear_at_first
    brief: superlinear, taken literally
    reading_of: fastest_at_first
    section: 6, Figure 2
    claim: At first BMRM's gap falls superlinearly, which taken literally means at a rising rate.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    value: >-
      slope(log(epsilon), iteration, iterations / 8 < iteration <= iterations / 4) / slope(log(epsilon), iteration,
      iteration <= iterations / 8)
    unit: times the rate of the first eighth, in the second
    needs: iterations >= 24
    holds: value > 1
    over: most
  - id: small_lambda_is_slower
    brief: a smaller λ is slower
    section: 4 and 6
    claim: BMRM needs more iterations as λ falls, though no more than the 1/λ of its bound.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    where: lam == 1e-4
    value: until(epsilon <= 1e-3, iteration) / of(lam == 1e-2, until(epsilon <= 1e-3, iteration))
    unit: times the iterations, for a hundredth of λ
    holds: 1 < value < 100
  - id: inverse_in_lambda
    brief: in proportion to 1/λ, taken literally
    reading_of: small_lambda_is_slower
    section: "6"
    claim: BMRM's iterations grow in proportion to 1/λ, which we take as within a factor of 2.
    blocks: [bmrm_gaps, bmrm_more_gaps]
    where: lam == 1e-4
    value: until(epsilon <= 1e-3, iteration) / of(lam == 1e-2, until(epsilon <= 1e-3, iteration))
    unit: times the iterations, for a hundredth of λ
    holds: 50 <= value <= 200
    over: most
    explanation: The method does better than that, nearer to 1/√λ.
  - id: few_planes
    brief: few planes
    section: "3.3"
    claim: The quadratic program that BMRM solves at each step typically has tens to hundreds of variables.
    printed: 10s to 100s
    blocks: [bmrm_gaps, bmrm_more_gaps]
    value: until(epsilon <= 1e-3, iteration)
    unit: planes at ε = 0.001
    holds: value < 1000
    over: most
  - id: qp_beats_pegasos
    brief: the QP variant beats Pegasos
    main: true
    section: 6, Figures 3 and 5 to 10
    claim: BMRM comes within 0.001 of the optimum sooner than batch Pegasos.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver == 'bmrm'
    value: >-
      of(solver == 'pegasos_n', until(suboptimality <= 0.001, cpu_seconds)) / until(suboptimality <= 0.001, cpu_seconds)
    unit: times as fast
    counted: iteration
    holds: value > 1
    explanation: >-
      It leads on adult9, by about 60 times at the least λ. On web8 it leads at the two least values of λ, and is behind at
      the two others.
    changed: It judged only the stand-ins for Figure 3, on which the race is over in half a second.
    earlier: reproduced
  - id: line_search_beats_pegasos
    brief: the line search beats Pegasos
    section: 6, Figures 3 and 5 to 10
    claim: >-
      On most data BMRM's line-search variant, with the misprinted update of r in Algorithm 2 corrected, comes within 0.001
      of the optimum sooner than batch Pegasos.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver == 'bmrm_dual_ls'
    value: >-
      of(solver == 'pegasos_n', until(suboptimality <= 0.001, cpu_seconds)) / until(suboptimality <= 0.001, cpu_seconds)
    unit: times as fast
    counted: iteration
    holds: value > 1
    over: most
    explanation: >-
      It is about three to four times as fast on adult9, but behind on web8 at every λ. The paper's text gives no λ for
      Figures 5 to 10, so the grid is ours.
  - id: line_search_converges_alike
    brief: the line search converges as the QP does
    section: "5"
    claim: >-
      BMRM's line-search variant, with the misprinted update of r in Algorithm 2 corrected, converges essentially as fast as
      the variant that solves the full QP.
    blocks: [bmrm_comparison, bmrm_lambdas]
    where: solver == 'bmrm_dual_ls'
    value: until(suboptimality <= 0.001, iteration) / of(solver == 'bmrm', until(suboptimality <= 0.001, iteration))
    unit: times the QP variant's iterations to the optimum + 0.001
    holds: value <= 2
    partly: value <= 10
    over: most
    explanation: One averaged plane keeps none of the curvature that a bundle gathers, which tells at small λ.
  - id: slow_to_finish
    brief: the line search and Pegasos are slow to finish
    section: 6, Figure 3
    claim: >-
      On astro-ph and CCAT, Pegasos and BMRM's line-search variant (with Algorithm 2's misprint corrected) need many more
      iterations than the full QP to close in on the optimum.
    blocks: [bmrm_comparison]
    where: solver != 'bmrm'
    value: iterations_to(1e-4) / of(solver == 'bmrm', iterations_to(1e-4))
    unit: times the QP variant's iterations to a relative 1e-4
    holds: value >= 3
    partly: value > 1
  - id: any_loss_and_regularizer
    brief: any loss and regularizer
    section: 2 and 3
    claim: BMRM solves any convex loss, decomposable or not, with any regularizer that has a smooth dual.
    blocks: [bmrm_losses, bmrm_regularizers]
    where: solver == 'bmrm'
    value: last(epsilon) / objective
    unit: relative gap at the end
    holds: value <= 1e-6
  - id: risks_that_are_no_sums
    brief: precision at k, ranking, an offset and the ν-trick
    section: "2"
    claim: >-
      BMRM's risk need not be a sum over examples: it also solves precision at k, ranking scores, an unregularized offset
      and the ν-trick.
    blocks: [bmrm_multivariate]
    value: last(epsilon) / abs(objective)
    unit: relative gap at the end
    holds: value <= 1e-6
  - id: svmperf_is_a_special_case
    brief: SVMPerf is a special case
    section: "3.4"
    claim: On the binary hinge loss, BMRM performs the same operations as SVMPerf.
    blocks: [bmrm_svmperf]
    where: solver == 'svmperf'
    value: >-
      max(abs(mean(objective) / of(solver == 'bmrm', mean(objective)) - 1), abs(mean(lower_bound) / of(solver == 'bmrm',
      mean(lower_bound)) - 1))
    unit: relative difference between their mean objectives or their mean lower bounds, over twenty steps
    holds: value <= 1e-4
