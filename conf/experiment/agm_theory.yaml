description: Figure 1 of agm-2010, and its theorems and lemmas beside measurements
paper: agm-2010
overrides: [stop=gap, alone=false, "solver=agm_inf,agm_one", solver.adaptive=false, tol=1e-12, budget.iterations=4000, budget.seconds=120, lam=1e-2]
scales:
  quick: [budget.iterations=1000, budget.seconds=5, reference.seconds=10]
  paper: [budget.iterations=40000, budget.seconds=600]
blocks:
  - name: agm_error
    overrides: [dataset=adult9, problem.intercept=true, solver.scheme=smooth_primal, solver.epsilon=0.05]
  - {name: agm_error, overrides: [dataset=diabetes, problem=elastic_net]}
  # These two have bounded domains: the capped simplex, and the SVM's box.
  - name: agm_error_and_gap
    overrides: [dataset=breast_cancer, problem=lpboost, solver.scheme=smooth_primal, solver.epsilon=0.05]
  - name: agm_gap
    overrides: [dataset=adult9, problem.intercept=true, solver.scheme=smooth_dual, solver.epsilon=0.05]
  - name: agm_unsmoothed
    overrides: ["dataset=adult9,reuters_moneyfx", problem.intercept=true, solver=agm_inf, solver.scheme=dual]
  # Lemmas 8 and 16 sum over all the steps, so these runs are short enough for a pack to keep each one.
  - name: agm_lemmas
    overrides: [dataset=adult9, problem.intercept=true, solver.scheme=smooth_primal, solver.epsilon=0.05,
                solver.adaptive=true, budget.iterations=180]
  - {name: agm_lemmas, overrides: [dataset=diabetes, problem=elastic_net, solver.adaptive=true, budget.iterations=180]}
  - name: agm_lemmas
    overrides: [dataset=breast_cancer, problem=lpboost, solver.scheme=smooth_primal, solver.epsilon=0.05,
                solver.adaptive=true, budget.iterations=180]
  - name: agm_counts
    overrides:
      - dataset=adult9,reuters_moneyfx
      - problem.intercept=true
      - lam=1e-3
      - solver=agm_inf
      - solver.scheme=smooth_primal,smooth_dual
      - solver.epsilon=1e-2,3e-3,1e-3,3e-4,1e-4
      - stop=optimum
      - tol=1e-4
      - budget.iterations=100000
    scales:
      quick: [dataset=reuters_moneyfx, budget.iterations=1500]
figures:
  - {name: figure_01, kind: smoothed_hinge, blocks: [], title: The hinge loss smoothed by μ, mus: [0.2, 0.5, 1.0]}
  # Δ(x*, x₀) is the last iterate's `distance`. AGM-1's x₀ is iteration 1, since it costs a gradient.
  - name: theorems_6_and_14
    title: The error in the smoothed objective, and its bound
    kind: curves
    blocks: [agm_error, agm_error_and_gap]
    x: iteration
    y: smoothed_objective - highest(smoothed_bound)
    ylabel: error in the smoothed objective
    labels: &fixed
      AGM-∞ (adaptive=false): AGM-∞
      AGM-∞ (adaptive=false, scheme=smooth_primal, epsilon=0.05): AGM-∞
      AGM-1 (adaptive=false): AGM-1
      AGM-1 (adaptive=false, scheme=smooth_primal, epsilon=0.05): AGM-1
    ylim: [1e-12, null]
    lines:
      - label: Theorem 6
        where: solver == 'agm_inf'
        y: >-
          last(distance) * min(4 * lipschitz / (iteration + 1)**2,
          (lipschitz - risk_convexity) * (1 + sqrt(convexity / (4 * lipschitz)))**(2 - 2 * iteration))
      - label: Theorem 14
        where: solver == 'agm_one'
        y: >-
          last(distance) * (lipschitz - risk_convexity) * min(4 / (iteration + 1)**2,
          (1 - sqrt(convexity / (lipschitz + convexity - risk_convexity)))**(iteration - 1))
  - name: theorems_10_and_18
    title: The smoothed duality gap on a bounded domain, and its bound
    kind: curves
    blocks: [agm_gap, agm_error_and_gap]
    x: iteration
    y: smoothed_objective - smoothed_bound
    ylabel: smoothed duality gap
    labels:
      <<: *fixed
      AGM-∞ (adaptive=false, scheme=smooth_dual, epsilon=0.05): AGM-∞
      AGM-1 (adaptive=false, scheme=smooth_dual, epsilon=0.05): AGM-1
    ylim: [1e-12, null]
    lines:
      - label: Theorem 10
        where: solver == 'agm_inf'
        y: >-
          domain_spread * lipschitz *
          min(4 / (iteration + 1)**2, (1 + sqrt(convexity / (4 * lipschitz)))**(2 - 2 * iteration))
      - label: Theorem 18
        where: solver == 'agm_one'
        y: >-
          domain_spread * lipschitz *
          min(4 / (iteration + 1)**2, (1 - sqrt(convexity / (lipschitz + convexity)))**(iteration - 1))
  - name: unsmoothed_dual
    title: The duality gap on the unsmoothed dual, and its bound
    kind: curves
    blocks: [agm_unsmoothed]
    x: iteration
    y: objective - lower_bound
    ylabel: duality gap
    lines: [{label: Section 5.3, y: 4 * lipschitz / (n_samples * (iteration + 1)**2)}]
  - name: lemmas_8_and_16
    title: The weight of the start under an adaptive L, and its bounds
    kind: curves
    blocks: [agm_lemmas]
    x: iteration
    xscale: linear
    y: rho
    ylabel: weight of the start, ρ
    views: [{where: solver == 'agm_inf', title: Lemma 8}, {where: solver == 'agm_one', title: Lemma 16}]
    note: >-
      ρ is the weight that the method's model gives the distance from the start: $1/A_k$ for AGM-∞, and $c_k - \lambda$ for AGM-1.
      Each lemma bounds it from above,
      so Lemma 8 as printed is violated wherever AGM-∞ lies above the dashed line.
    labels:
      AGM-∞ (adaptive=true): AGM-∞
      AGM-∞ (adaptive=true, scheme=smooth_primal, epsilon=0.05): AGM-∞
      AGM-1 (adaptive=true): AGM-1
      AGM-1 (adaptive=true, scheme=smooth_primal, epsilon=0.05): AGM-1
    lines:
      - label: Lemma 8, linear term as printed
        where: solver == 'agm_inf'
        y: first(rho, iteration == 1) / exp(summed(where(iteration >= 2, 2 * log(1 + sqrt(convexity / lipschitz)), 0)))
      - label: with the 4 of Lemma 5
        where: solver == 'agm_inf'
        y: first(rho, iteration == 1) / exp(summed(where(iteration >= 2, 2 * log(1 + sqrt(convexity / (4 * lipschitz))), 0)))
      - label: Lemma 16, linear term
        where: solver == 'agm_one'
        y: >-
          first(rho, iteration == 1)
          * exp(summed(where(iteration >= 2, log(1 - sqrt(convexity / (lipschitz + convexity - risk_convexity))), 0)))
  - name: theorems_19_and_20
    title: Iterations until J − J* ≤ 2ε, and their bound
    kind: summary
    blocks: [agm_counts]
    series: [solver.scheme]
    x: solver.epsilon
    xlabel: ε
    y: until(suboptimality <= 2 * solver.epsilon, iteration)
    ylabel: iterations
    lines:
      - label: Theorem 19
        where: solver.scheme == 'smooth_primal'
        y: >-
          min(sqrt(4 * lipschitz * distance / solver.epsilon),
          1 + log(4 * lipschitz * distance / solver.epsilon) / (2 * log(1 + sqrt(convexity / (4 * lipschitz)))))
      - label: Theorem 20
        where: solver.scheme == 'smooth_dual'
        y: >-
          min(sqrt(4 * lipschitz * spread / solver.epsilon) - 1,
          1 + log(4 * lipschitz * spread / solver.epsilon) / (2 * log(1 + sqrt(convexity / (4 * lipschitz)))))
