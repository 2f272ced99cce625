"""Draw the ratios of a race as an SVG bar chart on a logarithmic scale."""

import math
from html import escape

from .race import Row

# In pixels: where the bars start, the length of a factor of ten, and the height of a row.
LEFT = 310
DECADE = 110
STEP = 20


def place(ratio: float) -> float:
    return LEFT + DECADE * math.log10(max(ratio, 0.5) / 0.5)


def draw(rows: list[Row]) -> str:
    rows = sorted((row for row in rows if row.target >= 0.5), key=lambda row: -row.ratio)
    height = STEP * len(rows) + 60
    parts: list[str] = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="18" font-weight="bold">Times better than MPD 0.24 (the tick is the target)</text>',
    ]
    for ratio in (1, 10, 100, 1000):
        parts.append(f'<path d="M{place(ratio):.0f} 28V{height - 24}" stroke="#ccc"/>')
        parts.append(f'<text x="{place(ratio):.0f}" y="{height - 10}" text-anchor="middle">{ratio}</text>')
    for index, row in enumerate(rows):
        top = 32 + STEP * index
        colour = "#c8702a" if row.is_short else "#3b7a8f"
        label = escape(row.ratio_text)
        parts += [
            f'<text x="{LEFT - 8}" y="{top + 11}" text-anchor="end">{escape(row.name)}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{place(row.ratio) - LEFT:.0f}" height="14" fill="{colour}"/>',
            f'<path d="M{place(row.target):.0f} {top - 2}v18" stroke="black" stroke-width="2"/>',
            f'<text x="{place(max(row.ratio, row.target)) + 6:.0f}" y="{top + 11}">{label}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
