description: The lower bound of pragam-2009 (Theorems 6 and 7), with the Hadamard function repaired and as printed
overrides:
  - stop=gap
  - alone=false
  - dataset=none
  - problem=hadamard
  - problem.d=256
  - solver=bmrm,bmrm_dual_ls
  - lam=1,1e-2
  - tol=1e-10
  - budget.seconds=30
blocks:
  - {name: hadamard_repaired, overrides: [problem.construction=repaired]}
  - {name: hadamard_printed, overrides: [problem.construction=printed, "problem.zero_plane=true,false"]}
figures:
  - name: hadamard_gap
    title: BMRM's gap on the Hadamard function, as printed and repaired, d = 256
    kind: curves
    blocks: [hadamard_printed, hadamard_repaired]
    where: lam == 1
    panels: [problem.construction, problem.zero_plane]
    x: iteration
    xscale: linear
    xlim: [-10, 270]
    y: max(epsilon, 0.001)
    ylabel: gap ε
    ylim: [0.0007, 2]
    lines:
      - {y: 1 / (2 * lam * iteration), label: 1/(2λt)}
      - {x: problem.d / 2, label: t = d/2}
      - {y: 1 / (lam * problem.d), label: the gap promised at t = d/2}
    note: λ = 1. Theorem 6 promises a gap of at least 1/(2λt) up to t = d/2. A gap that has closed is drawn at 10⁻³.
  - name: hadamard_iterations
    title: Iterations until the gap closes, d = 256
    note: Theorem 6 promises a gap of at least 1/(2λt) up to t = d/2. The printed function is solved at once.
    kind: table
    blocks: [hadamard_repaired, hadamard_printed]
    rows: [problem.construction, problem.zero_plane, lam]
    columns:
      - {name: iterations, value: iterations, across: solver}
      - name: largest |2λt·ε − 1| for 1 ≤ t < d
        value: highest(abs(2 * lam * iteration * epsilon - 1), iteration >= 1 and iteration < problem.d)
        where: solver == 'bmrm' and problem.construction == 'repaired'
