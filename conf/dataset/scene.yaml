description: Scene images, 6 labels, multilabel, 1,211 × 294
label: Scene
problem: multilabel_hinge
train:
  file: scene_train
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/scene_train.bz2
  size: 1471840
  rows: 1211
test:
  file: scene_test
  url: https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/multilabel/scene_test.bz2
  size: 1454269
  rows: 1196
features: 294
credit: Boutell, Luo, Shen and Brown (2004)
terms: none known
