"""A line chart as inline SVG."""

from collections.abc import Callable, Sequence
from html import escape
from math import ceil, floor, log10

_WIDTH, _HEIGHT = 480, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 16, 38, 40


def line_chart(title: str, points: Sequence[tuple[int, float]], formatted: Callable[[float], str], marked: int) -> str:
    """Values by epoch. The point at index `marked` gets a dot and its figure."""
    epochs, values = zip(*points, strict=True)
    ticks = _ticks(min(values), max(values))
    first = min(epochs)
    last = max(*epochs, first + 1)

    def x(epoch: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * (epoch - first) / (last - first), 1)

    def y(value: float) -> float:
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    parts = [f'<text class="title" x="{_LEFT}" y="18">{escape(title)}</text>']
    for tick in ticks:
        parts.append(f'<line x1="{_LEFT}" x2="{_WIDTH - _RIGHT}" y1="{y(tick)}" y2="{y(tick)}"/>')
        parts.append(_text(_LEFT - 8, y(tick) + 4, "end", formatted(tick)))
    shown = [epoch for epoch in _ticks(first, last, min_step=1) if first <= epoch <= max(epochs)]
    parts += [_text(x(epoch), _HEIGHT - 22, "middle", f"{epoch:.0f}") for epoch in shown]
    parts.append(_text(x((first + last) / 2), _HEIGHT - 4, "middle", "epoch"))
    parts.append(f'<polyline points="{" ".join(f"{x(epoch)},{y(value)}" for epoch, value in points)}"/>')
    epoch, value = points[marked]
    parts.append(f'<circle cx="{x(epoch)}" cy="{y(value)}" r="4"/>')
    parts.append(_text(_WIDTH - _RIGHT, 18, "end", f"{formatted(value)} at epoch {epoch}"))
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def _ticks(low: float, high: float, min_step: float = 0) -> list[float]:
    """Two to seven round numbers that cover the range."""
    extent = max(high - low, abs(high) / 100, 1e-9)
    power = 10.0 ** floor(log10(extent / 5))
    step = max(next(power * factor for factor in (1, 2, 5, 10, 20) if 5 * power * factor >= extent), min_step)
    first, last = floor(low / step), ceil(high / step)
    return [step * index for index in range(min(first, last - 1), last + 1)]
