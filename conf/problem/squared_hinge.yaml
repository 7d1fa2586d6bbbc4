description: The squared hinge loss, max(0, 1 − yf)²
target: solvers.losses.squared_hinge:SquaredHinge
