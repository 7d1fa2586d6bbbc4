description: Real against simulated (SRAA), 72,309 × 20,958, a fifth held out
label: real-sim
problem: hinge
train:
  file: real-sim
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/real-sim.bz2
  rows: 72309
features: 20958
test_fraction: 0.2
stand_in: real_sim_3k
credit: SRAA posts (Andrew McCallum), with features by Vikas Sindhwani and Sathiya Keerthi
terms: none known
