"""One small dataset, which the tests spell in many ways."""

import io

import numpy as np
from scipy import sparse

from harness.data.formats.file import DataFile
from solvers.api.labels import PROBLEMS

TASKS = {problem: task for task, problems in PROBLEMS.items() for problem in problems}

X = np.array([[1.5, 0, -2], [0, 0.25, 0], [0, 0, 0], [3, 1200.5, 4]])
Y = np.array([1, -1, -1, 1])
LIBSVM = "+1 1:1.5 3:-2\n-1 2:0.25\n-1\n+1 1:3 2:1200.5 3:4\n"
CSV = "label,a,b,c\n1,1.5,0,-2\n-1,0,0.25,0\n-1,0,0,0\n1,3,1200.5,4\n"


def file_of(text):
    return DataFile(io.BytesIO(text.encode()))


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


def assert_clean(dataset):
    np.testing.assert_array_equal(dense(dataset.train.X), X)
    np.testing.assert_array_equal(dataset.train.y, Y)
