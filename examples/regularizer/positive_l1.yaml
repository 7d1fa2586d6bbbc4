description: The L1 norm on weights that may not be negative
target: positive_l1.py:PositiveL1
