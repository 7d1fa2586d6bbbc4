description: L2-regularized squared hinge loss
target: squared_hinge.py:SquaredHinge
auto: [ocas]
