paper: sublbfgs-2008
title: A Quasi-Newton Approach to Nonsmooth Convex Optimization
experiment: sublbfgs_2008
datasets: [none, adult9, astro_ph, ccat, covertype, inex, letter, mnist, mnist_binary, news20, protein, rcv1, real_sim, scene, tmc2007, usps]
figure: figure_10
claims:
  - id: toy_two_steps
    section: 2.4, Figure 4
    claim: subBFGS minimises 10|x| + |y| in two steps.
    printed: 2 steps
    blocks: [toy_paths]
    where: solver == 'subbfgs'
    value: until(objective <= 1e-12, iteration)
    unit: steps
    holds: value <= 2
  - id: toy_bfgs_oscillates
    section: 2.4, Figure 4
    claim: BFGS with an inexact line search lingers around that optimum.
    blocks: [toy_paths]
    where: solver == 'bfgs' and solver.line_search != 'exact'
    value: until(objective <= 1e-6, iteration)
    unit: steps to 1e-6
    holds: value >= 10
  - id: toy_exact_bfgs_fails
    section: "2.4"
    claim: BFGS with an exact line search gets no further than its first step, where the objective is 0.9.
    blocks: [toy_paths]
    where: solver == 'bfgs' and solver.line_search == 'exact'
    value: objective
    unit: least objective
    holds: value >= 0.899
  - id: buffer_hardly_matters
    section: 7.1, Figure 8
    claim: subLBFGS is insensitive to its buffer size between 5 and 25.
    blocks: [buffer_sizes]
    where: solver.m != 15
    value: time_to(0.02) / of(solver.m == 15, time_to(0.02))
    unit: times the time of m = 15
    holds: 0.5 <= value <= 2
    partly: 0.25 <= value <= 4
  - id: first_direction_descends
    section: 7.2, Table 2
    claim: On the binary hinge, the first direction rarely needs correcting.
    printed: at most 1 correction a run
    blocks: [binary_curves]
    where: solver == 'sublbfgs'
    value: last(direction_iterations) / iterations
    unit: corrections an iteration
    holds: value <= 0.01
    partly: value <= 0.1
    explanation: >-
      Our runs go on for thousands of iterations, and most corrections come late, when many rows lie on the margin;
      Table 2 also counts those needed to reach 2%. We take a row within 1e-10 of the margin to be on it.
  - id: binary_ahead_of_bmrm
    section: 7.2, Figure 10
    claim: On the binary hinge, subLBFGS reaches 2% sooner than BMRM for most datasets and λ.
    blocks: [binary_sweep]
    where: &ours solver == 'sublbfgs' and iterations > 0
    value: &against_bmrm of(solver == 'bmrm', time_to(0.02)) / time_to(0.02)
    unit: times as fast
    holds: value > 1
    over: most
  - id: hundred_times_bmrm
    section: 7.2, Figure 10
    claim: At best, subLBFGS reaches 2% over a hundred times as fast as BMRM.
    printed: over 100 times
    blocks: [binary_sweep]
    where: *ours
    value: *against_bmrm
    unit: times as fast
    holds: value >= 100
    partly: value >= 10
    over: any
  - id: mnist_after_ten_seconds
    section: 7.2, Figure 9
    claim: After ten CPU seconds on binary MNIST, subLBFGS's objective is a quarter below BMRM's.
    printed: 25%
    blocks: [binary_curves]
    where: solver == 'sublbfgs' and requested_dataset == 'mnist_binary'
    value: 100 * (1 - lowest(objective, cpu_seconds <= 10) / of(solver == 'bmrm', lowest(objective, cpu_seconds <= 10)))
    unit: "% lower"
    needs: budget_seconds >= 10
    holds: value >= 20
    partly: value > 0
    explanation: &faster_machine The paper's seconds are those of a 2.4 GHz Core 2, so both methods get further here.
  - id: binary_like_ocas
    section: 7.2, Figures 9 and 10
    claim: On the binary hinge, subLBFGS and OCAS perform alike.
    blocks: [binary_sweep]
    where: *ours
    value: &against_ocas of(solver == 'ocas', time_to(0.02)) / time_to(0.02)
    unit: times as fast
    holds: 0.5 <= value <= 2
    partly: 0.2 <= value <= 5
    over: most
  - id: mnist_ahead_of_ocas
    section: 7.2, Figure 10
    claim: On binary MNIST with a small λ, subLBFGS beats OCAS.
    blocks: [binary_sweep]
    where: solver == 'sublbfgs' and requested_dataset == 'mnist_binary' and lam <= 1e-5
    value: *against_ocas
    unit: times as fast
    holds: value > 1
  - id: large_lambda_is_faster
    section: 7.2 and 7.4, Figures 10 and 14
    claim: Every method tends to converge faster when λ is larger.
    blocks: [binary_sweep, multiclass_sweep]
    where: lam == 1e-2
    value: time_to(0.02) / of(lam == 1e-5, time_to(0.02))
    unit: time at 1e-2 over time at 1e-5
    holds: value < 1
    over: most
  - id: owlqn_star_like_owlqn
    section: 7.3, Figure 11
    claim: OWL-QN* converges like OWL-QN, except on Astro-physics.
    blocks: [l1_curves]
    where: solver == 'owlqn_star' and requested_dataset != 'astro_ph'
    value: time_to(0.02) / of(solver == 'owlqn', time_to(0.02))
    unit: times the time of OWL-QN
    holds: 0.5 <= value <= 2
    partly: 0.25 <= value <= 4
    explanation: >-
      On sparse text Algorithm 2 takes many turns an iteration (Table 2), and the stand-ins have so few rows that a
      turn costs about as much as a pass. On unscaled covertype the paper's rule can stop OWL-QN* on a plateau.
  - id: owlqn_needs_its_subgradient
    section: 7.3, Figure 11
    claim: Given random subgradients, OWL-QN breaks down.
    blocks: [l1_curves]
    where: solver == 'owlqn_r'
    value: objective / of(solver == 'owlqn', objective) - 1
    unit: above the objective of OWL-QN, relative
    holds: value > 0.02
    partly: value > 1e-4
    explanation: >-
      Our random subgradient differs from OWL-QN's own by at most 2λ, and only where a weight is 0, so it does harm
      mainly where most weights should stay 0. Our OWL-QN also resets its memory when a line search fails.
  - id: owlqn_star_takes_any_subgradient
    section: 7.3, Figure 11
    claim: Given random subgradients, OWL-QN* converges as before.
    blocks: [l1_curves]
    where: solver == 'owlqn_star_r'
    value: iterations_to(0.02) / of(solver == 'owlqn_star', iterations_to(0.02))
    unit: times the iterations
    holds: 0.67 <= value <= 1.5
    partly: 0.33 <= value <= 3
    explanation: On unscaled covertype the paper's rule stops both runs on a plateau, so neither reaches 2%.
  - id: random_subgradients_cost_turns
    section: 7.3, Table 2
    claim: Random subgradients cost OWL-QN* more direction-finding iterations.
    printed: 1 to 257 more
    blocks: [l1_curves]
    where: solver == 'owlqn_star_r'
    value: last(direction_iterations) - of(solver == 'owlqn_star', last(direction_iterations))
    unit: more
    needs: status != 'budget'
    holds: value > 0
  - id: multiclass_ahead_of_bmrm
    section: 7.4.1, Figure 13
    claim: At the paper's λ, subLBFGS beats BMRM on every multiclass dataset.
    blocks: [multiclass_curves]
    where: *ours
    value: *against_bmrm
    unit: times as fast
    holds: value > 1
    explanation: >-
      Sector, which stands in for INEX, has 5.8 million weights. Within the budget no method comes within 2% there.
  - id: letter_after_twenty_seconds
    section: 7.4.1, Figure 13
    claim: After twenty CPU seconds on Letter, subLBFGS's objective is a quarter below BMRM's.
    printed: 24%
    blocks: [multiclass_curves]
    where: solver == 'sublbfgs' and requested_dataset == 'letter'
    value: 100 * (1 - lowest(objective, cpu_seconds <= 20) / of(solver == 'bmrm', lowest(objective, cpu_seconds <= 20)))
    unit: "% lower"
    needs: budget_seconds >= 20
    holds: value >= 20
    partly: value > 0
    explanation: *faster_machine
  - id: early_lead_over_ocas
    section: 7.4.1, Figure 13
    claim: On most multiclass datasets subLBFGS leads ls-BMRM early on, which we take as 50% above the optimum.
    printed: 4 of 6 datasets
    blocks: [multiclass_curves]
    where: *ours
    value: of(solver == 'ocas', time_to(0.5)) / time_to(0.5)
    unit: times as fast
    holds: value > 1
    over: most
  - id: slows_near_the_optimum
    section: 7.4 and 8
    claim: Near the optimum subLBFGS loses ground to ls-BMRM.
    blocks: [multiclass_curves, multilabel_curves]
    where: *ours
    value: (time_to(1e-3) / of(solver == 'ocas', time_to(1e-3))) / (time_to(0.1) / of(solver == 'ocas', time_to(0.1)))
    unit: its share of the time of ls-BMRM at 1e-3, over that at 10%
    holds: value > 1
    over: most
    explanation: >-
      It does on USPS, MNIST, News20 and TMC2007. Letter and Scene have under 2,000 weights, and there subLBFGS is
      still converging quickly at 1e-3.
  - id: bmrm_is_never_best
    section: 7.4, Figures 14 and 16
    claim: On multiclass and multilabel problems, the fastest to 2% is always subLBFGS or ls-BMRM.
    blocks: [multiclass_sweep, multilabel_sweep]
    where: solver == 'bmrm' and iterations > 0
    value: &bmrm_against_best time_to(0.02) / of(solver != 'bmrm', time_to(0.02))
    unit: times the time of the better of those
    holds: value >= 1
    explanation: >-
      On Sector with a large λ, BMRM and ls-BMRM are level to within the noise of the timing. At the smallest λ no
      method arrives within the budget.
  - id: multilabel_gain_is_small
    section: 7.4.2, Figure 16
    claim: On multilabel problems, the exact line search gains little over BMRM.
    blocks: [multilabel_sweep]
    where: solver == 'bmrm' and iterations > 0
    value: *bmrm_against_best
    unit: times the time of the better of subLBFGS and ls-BMRM
    holds: value <= 2
    partly: value <= 4
    over: most
  - id: hybrid_is_promising
    section: 7.4.1 and 8
    claim: Starting with subLBFGS and finishing with ls-BMRM may beat both (a conjecture).
    blocks: [multiclass_curves, multilabel_curves]
    where: solver == 'hybrid'
    value: of(solver in ['sublbfgs', 'ocas'], time_to(1e-3)) / time_to(1e-3)
    unit: times as fast as the better of the two
    holds: value > 1
    partly: value > 0.67
    over: most
    explanation: >-
      The paper gives no rule for the hand-over, so ours is one of many. After it the hybrid converges as ls-BMRM
      does, and the early lead is a small share of the time to 1e-3.
  - id: easy_to_parallelise
    section: "8"
    claim: The risk and the line search of subLBFGS split well over the data. We use two threads, not machines.
    blocks: [sublbfgs_threads]
    where: threads == 2
    value: of(threads == 1, wall_seconds) / wall_seconds
    unit: times as fast
    holds: value >= 1.5
    partly: value >= 1.2
    explanation: >-
      The two threads share one memory bus, and the direction and the selection of the step stay on one of them.
  - id: direction_finding_bound
    section: Appendix B, Theorem 6
    claim: Algorithm 2 reaches precision ε within 8G²H/ε − 4 turns.
    untested: >-
      The runs do not record H, the norm of B, and cut the loop short at k_max. The test suite checks the bound on
      small models.
