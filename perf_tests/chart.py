"""A bar chart as SVG, on a logarithmic axis."""

import math
from html import escape

Bar = tuple[str, str, float]  # the case, who ran it, and the value


def bar_chart(title: str, bars: list[Bar]) -> str:
    low = math.floor(math.log10(min(value for *_, value in bars)) - 0.1)
    high = math.log10(max(value for *_, value in bars))
    parts = [f'<text x="10" y="20" font-weight="bold">{escape(title)}</text>']
    top, previous = 26, ""
    for case, who, value in bars:
        top += 17 if case == previous else 24
        if case != previous:
            parts.append(f'<text x="10" y="{top}">{escape(case)}</text>')
        previous = case
        width = 330 * (math.log10(value) - low) / (high - low)
        colour = "#0b6e99" if who == "Torsor" else "#b8b8b8"
        label = f"{escape(who)} {float(f'{value:.3g}'):,g}"
        parts += [
            f'<rect x="230" y="{top - 11}" width="{width:.1f}" height="14" fill="{colour}"/>',
            f'<text x="{235 + width:.1f}" y="{top}">{label}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {top + 15}" width="700" '
        'font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
