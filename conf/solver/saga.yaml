description: SAGA, with lazy updates on sparse data (Defazio, Bach and Lacoste-Julien, 2014)
target: solvers.methods.stochastic.variance_reduced:saga
label: SAGA
style: {color: "#D55E00", line: dashdot, marker: "h"}
