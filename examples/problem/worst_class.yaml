description: The hinge loss of the class that fares worse
target: worst_class.py:WorstClass
