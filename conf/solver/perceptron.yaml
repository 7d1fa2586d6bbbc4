description: The online kernel Perceptron, averaged
target: solvers.methods.kernel.online:perceptron
label: Perceptron
