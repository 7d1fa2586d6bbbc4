description: Synthetic Gaussian rows labelled by a noisy linear model, of any size (no download)
label: Generated (synthetic)
problem: hinge
loader: harness.data.builtin:generated
options:
  n: 10000
  d: 100
  density: 1.0
  classes: 2
  noise: 0.3
  seed: 0
