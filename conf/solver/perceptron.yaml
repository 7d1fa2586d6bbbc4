description: The online kernel Perceptron, averaged
target: solvers.kernel.online:perceptron
label: Perceptron
