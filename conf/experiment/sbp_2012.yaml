description: All of sbp-2012, The Kernelized Stochastic Batch Perceptron
include: [sbp_table_2, sbp_bias, sbp_figures_2_3]
