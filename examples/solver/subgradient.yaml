description: Averaged subgradient descent
target: subgradient.py:subgradient
label: Subgradient
