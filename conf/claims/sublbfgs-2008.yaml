paper: sublbfgs-2008
title: A Quasi-Newton Approach to Nonsmooth Convex Optimization
experiment: sublbfgs_2008
datasets: [adult9, astro_ph, ccat, covertype, inex, letter, mnist, mnist_binary, news20, protein, rcv1, real_sim, scene, tmc2007, usps]
figure: figure_10
# subLBFGS starts its recursion from the scaled matrix, as LBFGS usually does. The readings "from B₀ = I" judge the other choice.
claims:
  - id: toy_two_steps
    brief: two steps on the toy problem
    section: 2.4, Figure 4
    claim: subBFGS minimises 10|x| + |y| in two steps.
    printed: 2 steps
    blocks: [toy_paths]
    where: solver == 'subbfgs'
    value: until(objective <= 1e-12, iteration)
    unit: steps
    holds: value <= 2
  - id: toy_bfgs_oscillates
    brief: inexact BFGS lingers
    section: 2.4, Figure 4
    claim: BFGS with an inexact line search lingers around the optimum of 10|x| + |y|.
    blocks: [toy_paths]
    where: solver == 'bfgs' and solver.line_search != 'exact'
    value: until(objective <= 1e-6, iteration)
    unit: steps to 1e-6
    holds: value >= 10
  - id: toy_exact_bfgs_fails
    brief: exact BFGS stops at a hinge
    section: "2.4"
    claim: On 10|x| + |y|, BFGS with an exact line search gets no further than its first step, where the objective is 0.9.
    blocks: [toy_paths]
    where: solver == 'bfgs' and solver.line_search == 'exact'
    value: objective
    unit: least objective
    holds: value >= 0.899
  - id: buffer_hardly_matters
    brief: the buffer size hardly matters
    section: 7.1, Figure 8
    claim: subLBFGS is insensitive to its buffer size between 5 and 25.
    blocks: [buffer_sizes]
    where: solver.m != 15
    value: time_to(0.02) / of(solver.m == 15, time_to(0.02))
    unit: times the time of m = 15
    holds: 0.5 <= value <= 2
    partly: 0.25 <= value <= 4
  - id: first_direction_descends
    brief: the first direction rarely needs correcting
    section: 7.2, Table 2
    claim: On the binary hinge loss, subLBFGS rarely needs to correct its first guess of a descent direction.
    printed: at most 1 correction a run
    blocks: [binary_curves]
    where: &ours solver == 'sublbfgs' and solver.scaled and iterations > 0
    value: last(direction_iterations)
    unit: corrections in a run
    holds: value <= 2
    partly: value <= 10
    changed: >-
      It judged a rate per iteration, which failed a short run with two corrections. Table 2 prints counts, and ours may now
      be one more.
    earlier: partly
  - id: first_direction_from_identity
    brief: from B₀ = I
    reading_of: first_direction_descends
    section: 7.2, Table 2
    claim: Started from B₀ = I, subLBFGS rarely needs to correct its first guess of a descent direction on the binary hinge loss.
    blocks: [binary_curves]
    where: &identity solver == 'sublbfgs' and not solver.scaled and iterations > 0
    value: last(direction_iterations)
    unit: corrections in a run
    holds: value <= 2
    partly: value <= 10
  - id: binary_far_ahead_of_bmrm
    brief: far ahead of BMRM at the paper's λ
    main: true
    section: 7.2, Figure 9
    claim: At the paper's λ, subLBFGS lowers the binary hinge objective considerably faster than BMRM, which we take as twice as fast to 2%.
    blocks: [binary_curves]
    where: *ours
    value: &against_bmrm of(solver == 'bmrm', time_to(0.02)) / time_to(0.02)
    unit: times as fast
    holds: value >= 2
    partly: value > 1
  - id: binary_ahead_of_bmrm
    brief: ahead of BMRM for most λ on the binary hinge
    section: 7.2, Figure 10
    claim: On the binary hinge, subLBFGS reaches 2% sooner than BMRM for most datasets and λ.
    blocks: [binary_sweep]
    where: *ours
    value: *against_bmrm
    unit: times as fast
    holds: value > 1
    over: most
  - id: binary_ahead_from_identity
    brief: from B₀ = I
    reading_of: binary_ahead_of_bmrm
    section: 7.2, Figure 10
    claim: Started from B₀ = I, subLBFGS comes within 2% of the binary hinge's optimum sooner than BMRM, for most datasets and λ.
    blocks: [binary_sweep]
    where: *identity
    value: *against_bmrm
    unit: times as fast
    holds: value > 1
    over: most
  - id: hundred_times_bmrm
    brief: at best a hundred times as fast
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
  # The paper's seconds become work at ten cycles of its 2.4 GHz processor for each product with an entry of the data.
  - id: mnist_after_ten_seconds
    brief: a quarter below BMRM on MNIST
    section: 7.2, Figure 9
    claim: >-
      After ten CPU seconds on binary MNIST, subLBFGS's objective is a quarter below BMRM's. We take that as the passes
      that read 2.4 billion entries.
    printed: 25%
    blocks: [binary_curves]
    where: &mnist solver == 'sublbfgs' and solver.scaled and requested_dataset == 'mnist_binary'
    value: 100 * (1 - lowest(objective, passes * nnz <= 2.4e9) / of(solver == 'bmrm', lowest(objective, passes * nnz <= 2.4e9)))
    unit: "% lower"
    needs: of(solver == 'bmrm', last(passes * nnz)) >= 9.6e9
    holds: >-
      value >= 20 and 100 * (1 - lowest(objective, passes * nnz <= 9.6e9) / of(solver == 'bmrm', lowest(objective, passes *
      nnz <= 9.6e9))) >= 20
    partly: value > 0
    changed: >-
      It once counted the seconds of our processor. It then rested on one guess at the speed of the paper's, and must now
      also hold for a processor four times as fast.
    earlier: reproduced
  - id: mnist_after_ten_seconds_if_faster
    brief: on a faster processor
    reading_of: mnist_after_ten_seconds
    section: 7.2, Figure 9
    claim: >-
      After ten seconds on binary MNIST, subLBFGS's objective is a quarter below BMRM's if the paper's processor was four
      times as fast as we guess.
    blocks: [binary_curves]
    where: *mnist
    value: 100 * (1 - lowest(objective, passes * nnz <= 9.6e9) / of(solver == 'bmrm', lowest(objective, passes * nnz <= 9.6e9)))
    unit: "% lower"
    needs: of(solver == 'bmrm', last(passes * nnz)) >= 9.6e9
    holds: value >= 20
    partly: value > 0
  - id: mnist_after_ten_of_our_seconds
    brief: by our clock
    reading_of: mnist_after_ten_seconds
    section: 7.2, Figure 9
    claim: After ten seconds of our processor on binary MNIST, subLBFGS's objective is a quarter below BMRM's.
    blocks: [binary_curves]
    where: *mnist
    value: 100 * (1 - lowest(objective, cpu_seconds <= 10) / of(solver == 'bmrm', lowest(objective, cpu_seconds <= 10)))
    unit: "% lower"
    counted: none
    needs: budget_seconds >= 10
    holds: value >= 20
    partly: value > 0
  - id: binary_like_ocas
    brief: like OCAS on the binary hinge
    section: 7.2, Figures 9 and 10
    claim: On the binary hinge loss subLBFGS and OCAS perform alike, except at small λ on MNIST and Astro-physics.
    blocks: [binary_sweep]
    where: >-
      solver == 'sublbfgs' and solver.scaled and iterations > 0 and not (requested_dataset in ['mnist_binary', 'astro_ph']
      and lam <= 1e-5)
    value: &against_ocas of(solver == 'ocas', time_to(0.02)) / time_to(0.02)
    unit: times as fast
    holds: 0.5 <= value <= 2
    partly: 0.2 <= value <= 5
    changed: It once asked for a factor of 2 in most cases only. It then counted the paper's own two exceptions against it.
    earlier: partly
  - id: binary_like_ocas_from_identity
    brief: from B₀ = I
    reading_of: binary_like_ocas
    section: 7.2, Figures 9 and 10
    claim: >-
      Started from B₀ = I, subLBFGS performs like OCAS on the binary hinge loss, except at small λ on MNIST and
      Astro-physics.
    blocks: [binary_sweep]
    where: >-
      solver == 'sublbfgs' and not solver.scaled and iterations > 0 and not (requested_dataset in ['mnist_binary',
      'astro_ph'] and lam <= 1e-5)
    value: *against_ocas
    unit: times as fast
    holds: 0.5 <= value <= 2
    partly: 0.2 <= value <= 5
  - id: mnist_ahead_of_ocas
    brief: ahead of OCAS on binary MNIST
    section: 7.2, Figure 10
    claim: On binary MNIST with a small λ, subLBFGS beats OCAS.
    blocks: [binary_sweep]
    where: solver == 'sublbfgs' and solver.scaled and requested_dataset == 'mnist_binary' and lam <= 1e-5
    value: *against_ocas
    unit: times as fast
    holds: value > 1
  - id: large_lambda_is_faster
    brief: a larger λ is faster
    section: 7.2 and 7.4, Figures 10 and 14
    claim: subLBFGS, BMRM and OCAS all tend to converge faster when λ is larger.
    blocks: [binary_sweep, multiclass_sweep]
    where: lam == 1e-2 and (solver != 'sublbfgs' or solver.scaled)
    value: time_to(0.02) / of(lam == 1e-5, time_to(0.02))
    unit: time at 1e-2 over time at 1e-5
    holds: value < 1
    over: most
  # OWL-QN* is as printed. The readings "with a fallback" take OWL-QN's direction where Algorithm 2 fails.
  - id: owlqn_star_like_owlqn
    brief: OWL-QN* converges like OWL-QN
    section: 7.3, Figure 11
    claim: OWL-QN*, which is OWL-QN with the paper's way of finding a direction, converges like OWL-QN except on Astro-physics.
    blocks: [l1_curves]
    where: solver == 'owlqn_star' and not solver.fallback and requested_dataset != 'astro_ph'
    value: &against_owlqn time_to(0.02) / of(solver == 'owlqn', time_to(0.02))
    unit: times the time of OWL-QN
    holds: 0.5 <= value <= 2
    partly: 0.25 <= value <= 4
  - id: owlqn_star_like_owlqn_with_fallback
    brief: with a fallback
    reading_of: owlqn_star_like_owlqn
    section: 7.3, Figure 11
    claim: OWL-QN* converges like OWL-QN if it falls back on OWL-QN's direction wherever its own search fails.
    blocks: [l1_curves]
    where: solver == 'owlqn_star' and solver.fallback and requested_dataset != 'astro_ph'
    value: *against_owlqn
    unit: times the time of OWL-QN
    holds: 0.5 <= value <= 2
    partly: 0.25 <= value <= 4
  - id: owlqn_star_slower_on_astro
    brief: but is slower on Astro-physics
    section: 7.3, Figure 12
    claim: On Astro-physics, OWL-QN* is slower than OWL-QN across the values of λ.
    blocks: [l1_sweep]
    where: solver == 'owlqn_star' and requested_dataset == 'astro_ph' and iterations > 0
    value: *against_owlqn
    unit: times the time of OWL-QN
    counted: none
    holds: value > 1
    over: most
  - id: owlqn_needs_its_subgradient
    brief: OWL-QN breaks down on random subgradients
    section: 7.3, Figure 11
    claim: Given random subgradients in place of its own, OWL-QN breaks down completely.
    blocks: [l1_curves]
    where: solver == 'owlqn_r'
    value: objective / of(solver == 'owlqn', objective) - 1
    unit: above the objective of OWL-QN, relative
    holds: value > 0.02
    partly: value > 1e-4
    explanation: >-
      On MNIST and Adult9 it ends slightly lower than OWL-QN itself, with or without our reset after a failed line search.
      Our random subgradient differs from OWL-QN's own by at most 2λ, and only where a weight is 0. It does harm only on the
      stand-ins, where most weights should stay 0.
  - id: owlqn_breaks_down_without_a_reset
    brief: without our reset
    reading_of: owlqn_needs_its_subgradient
    section: "7.3"
    claim: >-
      Given random subgradients, OWL-QN breaks down if it ends where a line search fails, and does not forget its curvature
      and try again.
    blocks: [l1_without_reset]
    where: solver == 'owlqn_r'
    value: objective / of(solver == 'owlqn', objective) - 1
    unit: above the objective of OWL-QN, relative
    holds: value > 0.02
    partly: value > 1e-4
  - id: owlqn_star_takes_any_subgradient
    brief: OWL-QN* does not
    main: true
    section: 7.3, Figure 11
    claim: >-
      The paper's way of finding a direction corrects a poor start: given random subgradients, OWL-QN* converges as fast as
      with OWL-QN's own.
    blocks: [l1_curves]
    where: &random solver == 'owlqn_star_r' and not solver.fallback
    value: time_to(0.02) / of(solver == 'owlqn_star' and not solver.fallback, time_to(0.02))
    unit: times the time to 2%
    counted: iteration
    holds: 0.67 <= value <= 1.5
    partly: 0.33 <= value <= 3
    changed: >-
      It once judged runs that could fall back on OWL-QN's own subgradient. It then counted iterations, which hide the work
      of Algorithm 2, where Figure 11 plots time.
    earlier: reproduced
  - id: any_subgradient_to_high_accuracy
    brief: to 0.1%
    reading_of: owlqn_star_takes_any_subgradient
    section: 7.3, Figure 11
    claim: Given random subgradients, OWL-QN* comes within 0.1% of the optimum as fast as with OWL-QN's own.
    blocks: [l1_curves]
    where: *random
    value: time_to(1e-3) / of(solver == 'owlqn_star' and not solver.fallback, time_to(1e-3))
    unit: times the time to 0.1%
    counted: iteration
    holds: 0.67 <= value <= 1.5
    partly: 0.33 <= value <= 3
  - id: any_subgradient_with_fallback
    brief: with a fallback
    reading_of: owlqn_star_takes_any_subgradient
    section: 7.3, Figure 11
    claim: Given random subgradients, OWL-QN* converges as fast as before if it may fall back on OWL-QN's direction.
    blocks: [l1_curves]
    where: solver == 'owlqn_star_r' and solver.fallback
    value: time_to(0.02) / of(solver == 'owlqn_star' and solver.fallback, time_to(0.02))
    unit: times the time to 2%
    counted: iteration
    holds: 0.67 <= value <= 1.5
    partly: 0.33 <= value <= 3
  - id: random_subgradients_cost_turns
    brief: random subgradients cost turns
    section: 7.3, Table 2
    claim: Random subgradients cost OWL-QN* more direction-finding iterations.
    printed: 1 to 257 more
    blocks: [l1_curves]
    where: *random
    value: last(direction_iterations) - of(solver == 'owlqn_star' and not solver.fallback, last(direction_iterations))
    unit: more
    needs: status != 'budget'
    holds: value > 0
  - id: multiclass_ahead_of_bmrm
    brief: ahead of BMRM on every multiclass set
    main: true
    section: 7.4.1, Figure 13
    claim: >-
      At the paper's λ, subLBFGS beats BMRM on every multiclass dataset. The race is to 2% or, where one of them does not
      get there, to the level that both reach.
    blocks: [multiclass_curves]
    where: &moving solver == 'sublbfgs' and iterations > 0
    value: &common_level >-
      of(solver == 'bmrm', until(relative_suboptimality <= max(0.02, 1.1 * max(lowest(relative_suboptimality),
      of(solver == 'sublbfgs', lowest(relative_suboptimality)))), cpu_seconds))
      / until(relative_suboptimality <= max(0.02, 1.1 * max(lowest(relative_suboptimality),
      of(solver == 'bmrm', lowest(relative_suboptimality)))), cpu_seconds)
    unit: times as fast
    holds: value > 1
    changed: It left undecided the cases in which neither comes within 2%, though Figure 13 compares the curves at any level.
    earlier: partly
  - id: multiclass_ahead_from_identity
    brief: from B₀ = I
    reading_of: multiclass_ahead_of_bmrm
    section: 7.4.1, Figure 13
    claim: Started from B₀ = I, subLBFGS beats BMRM on every multiclass dataset at the paper's λ.
    blocks: [multiclass_curves, multiclass_identity]
    where: *identity
    value: >-
      of(solver == 'bmrm', until(relative_suboptimality <= max(0.02, 1.1 * max(lowest(relative_suboptimality),
      of(block == 'multiclass_identity', lowest(relative_suboptimality)))), cpu_seconds))
      / until(relative_suboptimality <= max(0.02, 1.1 * max(lowest(relative_suboptimality),
      of(solver == 'bmrm', lowest(relative_suboptimality)))), cpu_seconds)
    unit: times as fast
    holds: value > 1
  - id: letter_after_twenty_seconds
    brief: a quarter below BMRM on Letter
    section: 7.4.1, Figure 13
    claim: >-
      After twenty CPU seconds on Letter, subLBFGS's objective is a quarter below BMRM's. We take that as the passes that
      make 4.8 billion products.
    printed: 24%
    blocks: [multiclass_curves]
    where: &letter solver == 'sublbfgs' and requested_dataset == 'letter'
    value: >-
      100 * (1 - lowest(objective, passes * nnz * n_classes <= 4.8e9)
      / of(solver == 'bmrm', lowest(objective, passes * nnz * n_classes <= 4.8e9)))
    unit: "% lower"
    needs: of(solver == 'bmrm', last(passes * nnz * n_classes)) >= 1.92e10
    holds: >-
      value >= 20 and 100 * (1 - lowest(objective, passes * nnz * n_classes <= 1.92e10) / of(solver == 'bmrm',
      lowest(objective, passes * nnz * n_classes <= 1.92e10))) >= 20
    partly: value > 0
    explanation: >-
      The lead depends on how much work the paper's twenty seconds did. It is 39% at our guess, when BMRM has not left its
      start, 22% at twice that work, and 8% at four times.
    changed: >-
      It once counted the seconds of our processor. It then rested on one guess at the speed of the paper's, and must now
      also hold for a processor four times as fast.
    earlier: reproduced
  - id: letter_after_twenty_seconds_if_faster
    brief: on a faster processor
    reading_of: letter_after_twenty_seconds
    section: 7.4.1, Figure 13
    claim: >-
      After twenty seconds on Letter, subLBFGS's objective is a quarter below BMRM's if the paper's processor was four times
      as fast as we guess.
    blocks: [multiclass_curves]
    where: *letter
    value: >-
      100 * (1 - lowest(objective, passes * nnz * n_classes <= 1.92e10) / of(solver == 'bmrm', lowest(objective, passes *
      nnz * n_classes <= 1.92e10)))
    unit: "% lower"
    needs: of(solver == 'bmrm', last(passes * nnz * n_classes)) >= 1.92e10
    holds: value >= 20
    partly: value > 0
  - id: letter_after_twenty_of_our_seconds
    brief: by our clock
    reading_of: letter_after_twenty_seconds
    section: 7.4.1, Figure 13
    claim: After twenty seconds of our processor on Letter, subLBFGS's objective is a quarter below BMRM's.
    blocks: [multiclass_curves]
    where: *letter
    value: 100 * (1 - lowest(objective, cpu_seconds <= 20) / of(solver == 'bmrm', lowest(objective, cpu_seconds <= 20)))
    unit: "% lower"
    counted: none
    needs: budget_seconds >= 20
    holds: value >= 20
    partly: value > 0
    explanation: Our processor takes both methods almost to the optimum in that time.
  # "Early" is nine tenths of the way from J(0) to the optimum, which on MNIST is about the paper's example of 0.3.
  - id: early_lead_over_ocas
    brief: an early lead over ls-BMRM
    section: 7.4.1, Figure 13
    claim: On most multiclass datasets subLBFGS leads ls-BMRM early on, which we take as nine tenths of the way down.
    printed: 4 of 6 datasets
    blocks: [multiclass_curves]
    where: *moving
    value: >-
      of(solver == 'ocas', until(suboptimality <= first(suboptimality) / 10, cpu_seconds))
      / until(suboptimality <= first(suboptimality) / 10, cpu_seconds)
    unit: times as fast
    holds: value > 1
    over: most
    changed: It took 50% above the optimum as early, which is the first step on one dataset and the last on another.
    earlier: reproduced
  - id: mnist_in_half_the_time
    brief: half its time on MNIST
    section: 7.4.1, Figure 13
    claim: On MNIST, subLBFGS lowers the objective to 0.3 in about half the time of ls-BMRM.
    printed: 2 times
    blocks: [multiclass_curves]
    where: solver == 'sublbfgs' and requested_dataset == 'mnist'
    value: of(solver == 'ocas', until(objective <= 0.3, cpu_seconds)) / until(objective <= 0.3, cpu_seconds)
    unit: times as fast
    holds: value >= 1.5
    partly: value > 1
    explanation: subLBFGS is ahead there, but by about a third.
  - id: mnist_level_at_two_percent
    brief: level with ls-BMRM at 2% on MNIST
    section: 7.4.1, Figure 14
    claim: On multiclass MNIST, subLBFGS and ls-BMRM come within 2% of the optimum at about the same time.
    blocks: [multiclass_curves]
    where: solver == 'sublbfgs' and requested_dataset == 'mnist'
    value: *against_ocas
    unit: times as fast
    holds: 0.67 <= value <= 1.5
    partly: 0.5 <= value <= 2
    changed: It was written after its runs were made.
  - id: multiclass_ahead_for_most_lambdas
    brief: ahead of BMRM for most λ on multiclass sets
    section: 7.4.1, Figure 14
    claim: On the multiclass hinge, subLBFGS generally reaches 2% sooner than BMRM, across the values of λ.
    blocks: [multiclass_sweep]
    where: *moving
    value: *against_bmrm
    unit: times as fast
    holds: value > 1
    over: most
  - id: letter_far_ahead_at_small_lambda
    brief: far ahead on Letter at small λ
    section: 7.4.1, Figure 14
    claim: On Letter with a small λ, subLBFGS greatly outperforms BMRM, which we take as five times.
    blocks: [multiclass_sweep]
    where: solver == 'sublbfgs' and requested_dataset == 'letter' and lam <= 1e-5
    value: *against_bmrm
    unit: times as fast
    holds: value >= 5
    partly: value > 1
  - id: usps_behind_at_small_lambda
    brief: behind BMRM on USPS at small λ
    section: 7.4.1, Figure 14
    claim: On USPS with a small λ, subLBFGS is slower than BMRM.
    blocks: [multiclass_sweep]
    where: solver == 'sublbfgs' and requested_dataset == 'usps' and lam <= 1e-4
    value: *against_bmrm
    unit: times as fast
    holds: value < 1
    changed: It was written after its runs were made.
  - id: slows_near_the_optimum
    brief: it slows near the optimum
    section: 7.4 and 8
    claim: Near the optimum subLBFGS loses ground to ls-BMRM.
    blocks: [multiclass_curves, multilabel_curves]
    where: *moving
    value: (time_to(1e-3) / of(solver == 'ocas', time_to(1e-3))) / (time_to(0.1) / of(solver == 'ocas', time_to(0.1)))
    unit: its share of the time of ls-BMRM at 1e-3, over that at 10%
    holds: value > 1
    over: most
  - id: bmrm_is_never_best
    brief: BMRM is never the fastest
    section: 7.4, Figures 14 and 16
    claim: On multiclass and multilabel problems, the fastest to 2% is always subLBFGS or ls-BMRM.
    blocks: [multiclass_sweep, multilabel_sweep]
    where: solver == 'bmrm' and iterations > 0
    value: &bmrm_against_best time_to(0.02) / of(solver != 'bmrm', time_to(0.02))
    unit: times the time of the better of those
    holds: value >= 1
  - id: scene_like_bmrm
    brief: like BMRM on Scene
    section: 7.4.2, Figure 15
    claim: On Scene, subLBFGS performs like BMRM.
    blocks: [multilabel_curves]
    where: solver == 'sublbfgs' and requested_dataset == 'scene'
    value: *against_bmrm
    unit: times as fast
    holds: 0.5 <= value <= 2
    partly: 0.2 <= value <= 5
  - id: multilabel_early_lead
    brief: an early lead on TMC2007 and RCV1
    section: 7.4.2, Figure 15
    claim: On TMC2007 and RCV1, subLBFGS leads both bundle methods early on, which we take as nine tenths of the way down.
    blocks: [multilabel_curves]
    where: &large solver == 'sublbfgs' and requested_dataset in ['tmc2007', 'rcv1']
    value: >-
      of(solver in ['bmrm', 'ocas'], until(suboptimality <= first(suboptimality) / 10, cpu_seconds))
      / until(suboptimality <= first(suboptimality) / 10, cpu_seconds)
    unit: times as fast as the better of them
    holds: value > 1
  - id: multilabel_ends_no_better
    brief: and no better than BMRM in the end
    section: 7.4.2, Figure 15
    claim: >-
      On TMC2007 and RCV1, subLBFGS slows down and ends no better than BMRM. The race is to 2% or, where one of them does
      not get there, to the level that both reach.
    blocks: [multilabel_curves]
    where: *large
    value: *common_level
    unit: times as fast
    holds: value <= 1.25
    partly: value <= 2
  - id: multilabel_gain_is_small
    brief: the line search gains little on multilabel sets
    section: 7.4.2, Figure 16
    claim: On multilabel problems, the exact line search gains little over BMRM.
    blocks: [multilabel_sweep]
    where: solver == 'bmrm' and iterations > 0
    value: *bmrm_against_best
    unit: times the time of the better of subLBFGS and ls-BMRM
    holds: value <= 2
    partly: value <= 4
    over: most
    explanation: On Scene it gains more than the paper found, and most at small λ.
  - id: hybrid_is_promising
    brief: a hybrid may beat both
    question: true
    section: 7.4.1 and 8
    claim: A hybrid that starts with subLBFGS and finishes with ls-BMRM beats both. The paper only conjectures this.
    blocks: [multiclass_curves, multilabel_curves]
    where: solver == 'hybrid'
    value: of(solver in ['sublbfgs', 'ocas'], time_to(1e-3)) / time_to(1e-3)
    unit: times as fast as the better of the two
    holds: value > 1
    over: most
    explanation: >-
      The paper gives no rule for the hand-over, so ours is one of many. After it the hybrid converges as ls-BMRM
      does, and the early lead is a small share of the time to 1e-3.
    changed: A hybrid that was up to 50% slower than the better of the two counted as partly.
    earlier: partly
  - id: easy_to_parallelise
    brief: easy to parallelise
    section: "8"
    claim: The risk and the line search of subLBFGS split well over the data. We use two threads, not machines.
    blocks: [sublbfgs_threads]
    where: threads == 2
    value: of(threads == 1, wall_seconds) / wall_seconds
    unit: times as fast
    counted: none
    holds: value >= 1.5
    partly: value >= 1.2
    explanation: >-
      Two threads are about 1.7 times as fast in the median, but one of the five repeats gained nothing, which makes the case
      a tie. An earlier set of five, on a busy machine, gained nothing either.
  - id: easy_to_parallelise_over_workers
    reading_of: easy_to_parallelise
    brief: on two Dask workers
    section: "8"
    claim: >-
      The risk and the line search of subLBFGS split well over processes that each hold half of the data. Ours are two
      Dask workers on one machine.
    blocks: [sublbfgs_shards]
    where: dataset.shards == 2
    value: of(dataset.shards == 1, wall_seconds) / wall_seconds
    unit: times as fast
    counted: none
    holds: value >= 1.5
    partly: value >= 1.2
    explanation: Two of the three repeats meet the criterion. In the third, the single worker took 3.5 s in place of about 5.
  - id: direction_finding_bound
    brief: Theorem 6
    section: Appendix B, Theorem 6
    claim: >-
      The search for a descent direction (Algorithm 2) reaches precision ε within 8G²H/ε − 4 turns, where G bounds the
      subgradients and H the matrix B.
    blocks: [direction_bound]
    value: last(direction_bound_share)
    unit: of the bound, at worst
    needs: last(direction_iterations) > 0
    holds: value <= 1
    strict: true
