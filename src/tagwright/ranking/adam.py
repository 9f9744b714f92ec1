"""Adam (Kingma and Ba 2015), for the models that are fitted without PyTorch."""

import numpy as np

from tagwright.compute.arrays import Floats, Ints


class Adam:
    def __init__(self, like: Floats, decay: float, by_row: bool = False) -> None:
        """`decay` is that of the second moment. `by_row` keeps one for each row of a matrix."""
        self.decay, self.by_row, self.steps = decay, by_row, 0
        self.first_moment = np.zeros_like(like)
        self.second_moment = np.zeros_like(like[:, :1] if by_row else like)

    def direction(self, gradient: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """What to subtract from these rows of the coefficients, times the learning rate."""
        self.steps += 1
        squares = gradient * gradient
        squares = squares.mean(axis=1, keepdims=True) if self.by_row else squares
        first, second = self.first_moment[rows], self.second_moment[rows]
        first += 0.1 * (gradient - first)
        second += (1 - self.decay) * (squares - second)
        self.first_moment[rows], self.second_moment[rows] = first, second
        size = np.sqrt(second / (1 - self.decay**self.steps)) + 1e-6
        return np.asarray(first / (size * (1 - 0.9**self.steps)))
