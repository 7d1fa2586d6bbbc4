paper: agm-2010, structured outputs
title: Nesterov's accelerated gradient methods on the F1 loss and on chains, with Appendix E of pragam-2009
experiment: agm_2010
# In each comparison AGM is the fastest of its variants, and the rival the fastest of those named.
claims:
  - id: f1_faster_than_rivals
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
    section: Example 4
    claim: On the CRF, AGM comes within 0.01% sooner than SciPy's L-BFGS. The abstract claims this only for max-margin models.
    blocks: [structured_crf]
    where: solver == 'scipy_lbfgs'
    value: time_to(1e-4) / of(solver in ['agm_inf', 'agm_one'], time_to(1e-4))
    unit: times as fast
    holds: value > 1
    over: most
    explanation: An iteration costs AGM no less, and L-BFGS, which learns the curvature, needs about half as many.
  - id: smoothing_is_uniformly_tight
    section: Eq. 54
    claim: The entropy-smoothed objective is never more than μ·D below the true one.
    blocks: [structured_f1, structured_hinge]
    where: solver in ['agm_inf', 'agm_one']
    value: highest((objective - smoothed_objective) / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1 + 1e-6
    strict: true
  - id: pragam_bound_on_chains
    section: pragam-2009, Eq. 26 and Appendix E.1
    claim: Pragam's duality gap on the max-margin Markov network stays below μ·D₂, which falls as 1/k².
    blocks: [structured_pragam]
    where: solver == 'pragam'
    value: highest(duality_gap / (mu * spread), iteration >= 1)
    unit: of the bound
    holds: value <= 1
    strict: true
  - id: pragam_needs_fewer_iterations_on_chains
    section: pragam-2009, 4.1 and 4.2
    claim: On the max-margin Markov network, Pragam comes within 2% in fewer iterations than BMRM.
    blocks: [structured_pragam]
    where: solver == 'bmrm'
    value: iterations_to(0.02) / of(solver == 'pragam', iterations_to(0.02))
    unit: times as few
    holds: value > 1
    explanation: The paper compares worst-case bounds. Pragam's gap stays close to its bound, and BMRM's far below its own.
