description: ½‖w‖²
target: solvers.regularizers.l2:L2
