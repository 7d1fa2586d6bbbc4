description: Every experiment of bmrm-2007, Bundle Methods for Machine Learning
include: [bmrm_convergence, bmrm_comparison, bmrm_lambdas, bmrm_bound, bmrm_losses, bmrm_svmperf]
