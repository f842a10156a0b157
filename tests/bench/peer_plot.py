"""Draws gap against time as SVG, in colours that can be read on light and on dark."""

import math

PANELS = {
    "Uniform, 1,000": "1,000 uniform points",
    "TSPLIB, 1,577 to 3,038": "Circuit boards, 1,577 to 3,038 holes",
    "Roads, 201 and 504": "Road times, 201 and 504 places",
}
COLOURS = {
    "tourd": "#e8452c",
    "LKH": "#2f81f7",
    "fast-tsp": "#1f9d6b",
    "VROOM": "#a371f7",
    "OR-Tools": "#b8860b",
}
INK = "#7d8590"
TIMES = {"1 ms": 1e-3, "10 ms": 1e-2, "0.1 s": 0.1, "1 s": 1, "10 s": 10}
GAPS = (0, 0.01, 0.1, 1, 10)

# In pixels
LEFT, TOP, BOTTOM = 66, 58, 46
WIDTH, HEIGHT, GUTTER = 236, 190, 46

# The scale of gaps is logarithmic down to about the first of these, and linear from there to 0.
KNEE, WORST = 0.002, 50


def x_of(seconds: float) -> float:
    return WIDTH * math.log10(seconds / 1e-3) / 4


def y_of(gap: float) -> float:
    return HEIGHT * (1 - math.log1p(min(max(gap, 0), WORST) / KNEE) / math.log1p(WORST / KNEE))


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def line(solver: str, points: list[tuple[float, float]]) -> str:
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    width, colour = 3 if solver == "tourd" else 1.75, COLOURS[solver]
    return f'<polyline points="{places}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def panel(title: str, budgets: list[float], curves: dict[str, list[float]]) -> list[str]:
    grid = [f"M0 {y_of(gap):.0f}h{WIDTH}" for gap in GAPS]
    grid += [f"M{x_of(seconds):.0f} 0v{HEIGHT}" for seconds in TIMES.values()]
    parts = [f'<path d="{"".join(grid)}" stroke="{INK}" stroke-opacity=".25"/>']
    parts += [text(WIDTH / 2, -10, title, 'font-weight="600"')]
    parts += [text(x_of(seconds), HEIGHT + 18, name) for name, seconds in TIMES.items()]
    for solver, gaps in reversed(curves.items()):
        points = [(x_of(b), y_of(g)) for b, g in zip(budgets, gaps, strict=True) if g < math.inf]
        parts += [line(solver, points)]
        for x, y in points[:1]:
            parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{COLOURS[solver]}"/>']
    return parts


def plot(budgets: list[float], results: dict[str, dict[str, list[float]]]) -> str:
    names = [name for name in PANELS if name in results]
    width, height = LEFT + len(names) * (WIDTH + GUTTER) - GUTTER // 2, TOP + HEIGHT + BOTTOM
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="system-ui, sans-serif" font-size="12" fill="{INK}" text-anchor="middle" '
        'stroke-linejoin="round" stroke-linecap="round">',
        "<title>Gap to the best known tour against CPU time, for tourd and four others</title>",
        text(-TOP - HEIGHT / 2, 14, "Gap to the best known tour", 'transform="rotate(-90)"'),
        text((LEFT + width - GUTTER / 2) / 2, height - 6, "CPU time on one core"),
        *(text(LEFT - 7, TOP + y_of(gap) + 4, f"{gap}%", 'text-anchor="end"') for gap in GAPS),
    ]
    for i, (solver, colour) in enumerate(COLOURS.items()):
        x = (LEFT + width) / 2 + 105 * (i - len(COLOURS) / 2)
        style = f'text-anchor="start" font-size="13" font-weight="600" fill="{colour}"'
        parts += [line(solver, [(x, 14), (x + 20, 14)]), text(x + 27, 18, solver, style)]
    for i, name in enumerate(names):
        parts += [f'<g transform="translate({LEFT + i * (WIDTH + GUTTER)} {TOP})">']
        parts += [*panel(PANELS[name], budgets, results[name]), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
