description: The bundle method with a line search in the dual instead of a QP (bmrm-2007, Algorithm 2)
target: solvers.methods.bundle.dual_line_search:bmrm_dual_ls
label: BMRM, dual line search
