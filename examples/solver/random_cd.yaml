description: Proximal coordinate descent in a random order
target: random_cd.py:random_cd
label: Random CD
