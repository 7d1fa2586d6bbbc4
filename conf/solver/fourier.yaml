description: A linear SVM on 1, 2, 4, ... pairs of random Fourier features
target: solvers.methods.kernel.fourier:fourier
label: Fourier features
