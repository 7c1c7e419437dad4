"""Writing tables into the docs, and drawing the charts from them."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def markdown(table):
    header, *rows = table
    lines = [header, ["---"] * len(header), *rows]
    cells = [[cell if isinstance(cell, str) else f"{cell:.3f}" for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def publish(name, table):
    """Replace the table that follows the comment ``<!-- name -->``, on whichever page has it."""
    marked = re.compile(rf"(<!-- {name} -->\n\n)(\|.*\n)*")
    for page in DOCS.glob("*.md"):
        text = page.read_text(encoding="utf-8")
        page.write_text(
            marked.sub(lambda found: found[1] + markdown(table), text), encoding="utf-8"
        )
    if name in CHARTS:
        from matplotlib.figure import Figure

        figure = Figure((8, 3.4), layout="constrained")
        CHARTS[name](figure, table[1:])
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(DOCS / "images" / f"{name}.png", dpi=110)


def _clustering_chart(figure, rows):
    rows = sorted(rows, key=lambda row: row[-2])
    names = [row[0] for row in rows]
    colours = ["#1f6fb2" if name.startswith(("topic", "default")) else "#a8a8a8" for name in names]
    quality, time = figure.subplots(1, 2, sharey=True)
    for axes, column, style, title in (
        (quality, -2, "%.2f", "Mean NMI on eight sets"),
        (time, -1, "%.1f", "Seconds on 20 Newsgroups"),
    ):
        bars = axes.barh(names, [float(row[column]) for row in rows], color=colours)
        axes.bar_label(bars, fmt=style, padding=3)
        axes.set(title=title, xticks=[])
        axes.margins(x=0.15)


def _growth_chart(figure, rows):
    cells = [float(row[1]) for row in rows]
    for axes, column, label in zip(
        figure.subplots(1, 2), (2, 3), ("seconds", "peak MB"), strict=True
    ):
        axes.plot(cells, [float(row[column]) for row in rows], "o-")
        axes.set(xlabel="million cells", ylabel=label, xlim=0, ylim=0)


CHARTS = {"clustering": _clustering_chart, "growth": _growth_chart}
