description: "Peer: the kernel SVM of scikit-learn-intelex in float64, rerun at ever tighter tolerances"
target: solvers.peers.kernel_svms:intelex
label: scikit-learn-intelex
requires: {package: sklearnex, install: pip install scikit-learn-intelex}
