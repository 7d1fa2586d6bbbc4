description: Proximal stochastic gradient descent
target: prox_sgd.py:prox_sgd
label: Prox-SGD
