description: Synthetic Gaussian rows, 5,000,000 × 100 (4 GB), in a folder of 32 parts
label: Gaussian parts (synthetic)
problem: hinge
train: gaussian_parts
obtain: or write it with `python -m benchmarks.cluster DATA_DIR`
