"""A randomised singular value decomposition (Halko et al. 2011)."""

from typing import Any

import numpy as np

from tagwright.compute.arrays import Floats


def truncated_svd(matrix: Any, count: int, spare: int) -> tuple[Floats, Floats, Floats]:
    """The leading left vectors, values and right vectors of a SciPy matrix, up to `count`.

    `spare` further vectors make those more accurate. It always draws the same numbers.
    """
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], count + spare), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    left, values, rotation = np.linalg.svd(matrix @ basis, full_matrices=False)
    return left[:, :count], values[:count], basis @ rotation[:count].T
