description: ½‖w‖ₚ², for 1 < p ≤ 2
target: solvers.regularizers.p_norm:PNorm
