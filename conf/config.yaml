# Every key of a run, with its default. docs/running.md explains them.
dataset: digits_binary
problem: null  # the one that suits the dataset
solver: auto
lam: 1e-4
C: null  # if given, λ = 1/(Cn)
lam_ratio: null  # if given, λ as a fraction of the least λ at which w = 0
seed: 0
repeats: 1
repeat_misses: true  # false: a run that uses up its budget is not repeated
race: null  # a peer is stopped once it is this many times slower than the fastest peer so far
tol: 1e-6
stop: either  # within tol by the solver's own gap, or by the certified optimum
threads: 1
alone: null  # cells run one at a time, unless --jobs is given
test: null  # true for a run or sweep whose data has a test set; false in a named experiment
label: null
stand_ins: auto  # published: a named experiment takes the very data of the published results
cut: false  # true: below scale=paper, large datasets are cut as their configs say
tune: null  # solver.SETTING: show each solver at the best of the values that are swept
tune_by: null  # iteration if budget.iterations is given, and otherwise cpu_seconds
budget:
  seconds: 60
  iterations: null
reference:
  seconds: 60
  tol: 1e-7
