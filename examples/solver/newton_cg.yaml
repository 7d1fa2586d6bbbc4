description: Newton's method with conjugate gradients
target: newton_cg.py:newton_cg
label: Newton-CG
