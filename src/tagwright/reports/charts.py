"""Where the parts of a chart go. templates/chart.html draws them as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

_LEFT, _TOP, _BOTTOM, _HEIGHT = 52, 12, 284, 330
_LINE_HEIGHT = 14


class Point(NamedTuple):
    x: float
    y: float
    hint: str  # shown under the pointer


class Line(NamedTuple):
    name: str
    style: str  # CSS classes
    points: list[Point]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: dict[float, str]  # the first and the last are the ends
    is_log: bool = False

    @classmethod
    def around(cls, title: str, shares: Sequence[float]) -> Self:
        """Round steps that cover these values."""
        low, high = min(shares, default=0), max(shares, default=1)
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if high - low <= 6 * step)
        first = min(math.floor(low / step), round(1 / step) - 1)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        return cls(title, {n * step: f"{n * step:.2f}" for n in range(first, last + 1)})

    @classmethod
    def logarithmic(cls, title: str, values: Sequence[float]) -> Self:
        first, last = (math.floor(math.log10(end(values))) for end in (min, max))
        return cls(title, {10.0**n: f"{10.0**n:,g}" for n in range(first, last + 2)}, True)

    @classmethod
    def named(cls, title: str, names: Sequence[str]) -> Self:
        """The names stand at 0, 1, 2 and so on."""
        return cls(title, {-0.5: "", **dict(enumerate(names)), len(names) - 0.5: ""})

    def share(self, value: float) -> float:
        ends = min(self.ticks), value, max(self.ticks)
        low, at, high = map(math.log10, ends) if self.is_log else ends
        return (at - low) / (high - low)


@dataclass(frozen=True)
class Chart:
    across: Axis
    up: Axis
    lines: list[Line]
    right: int = 460  # the edge of the plot
    labelled: bool = False  # name each line in the right margin
    diagonal: bool = False

    left, top, bottom, height = _LEFT, _TOP, _BOTTOM, _HEIGHT

    def x(self, value: float) -> float:
        return round(_LEFT + self.across.share(value) * (self.right - _LEFT), 1)

    def y(self, value: float) -> float:
        return round(_BOTTOM - self.up.share(value) * (_BOTTOM - _TOP), 1)

    def labels(self) -> list[tuple[Line, float]]:
        """Each line, with a height for its name that is near its end but clear of the others."""
        placed, height = [], -math.inf
        ordered = sorted(self.lines, key=lambda line: -line.points[-1].y)
        for number, line in enumerate(ordered):
            lowest = _BOTTOM - _LINE_HEIGHT * (len(ordered) - 1 - number)
            height = max(min(self.y(line.points[-1].y), lowest), height + _LINE_HEIGHT, _TOP)
            placed.append((line, height))
        return placed
