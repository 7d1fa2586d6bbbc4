description: Auto against aviation (SRAA), 20,707 features, a fifth held out (supply the file)
label: aut-avn
problem: hinge
train:
  file: aut-avn
features: 20707
test_fraction: 0.2
stand_in: news20_vehicles
obtain: 'No public source is known: supply it as LIBSVM text.'
credit: SRAA posts (Andrew McCallum)
terms: none known
