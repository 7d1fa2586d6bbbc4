description: Web page categorisation (w8a), 49,749 × 300, with its 4,203 empty rows
label: Web8
problem: hinge
train:
  file: w8a
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/w8a
  size: 3478238
  sha256: 6a9fa8fd5f524303240a5db07d4b3d4a51e8b7b4b20a914105d8e3e8c81640f2
  rows: 49749
test:
  file: w8a.t
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/w8a.t
  size: 1045870
  sha256: 618929ecb01bebb841daec4cae4aa07b97832d29b08652452775598929547fde
  rows: 14951
features: 300
credit: John Platt (1998)
terms: none known
