description: A linear SVM on 1, 2, 4, ... pairs of random Fourier features
target: solvers.kernel.fourier:fourier
label: Fourier features
