description: Figure 4 of sublbfgs-2008, the paths of BFGS and subBFGS on 10|x| + |y|
paper: sublbfgs-2008
overrides: [stop=gap, alone=false, dataset=none, problem=toy, budget.iterations=200]
blocks:
  - {name: toy_paths, overrides: [solver=bfgs, "label='BFGS, inexact search'"]}
  - {name: toy_paths, overrides: [solver=bfgs, solver.line_search=exact, "label='BFGS, exact search'"]}
  - {name: toy_paths, overrides: [solver=subbfgs]}
figures:
  - name: figure_04
    title: Paths on the function 10|x| + |y|
    kind: paths
    blocks: [toy_paths]
    x: x
    y: y
    contour: 10 * abs(x) + abs(y)
    xlim: [-1.15, 1.15]
    ylim: [-0.3, 1.15]
    panels: [solver]
    views: [{}, {title: near the optimum, xlim: [-0.1, 0.1], ylim: [-0.13, 0.07]}]
