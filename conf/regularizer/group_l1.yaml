description: The sum of the Euclidean norms of groups of features
target: solvers.regularizers.group_l1:GroupL1
