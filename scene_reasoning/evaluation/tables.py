"""Figures as Markdown tables, with their targets."""

from collections.abc import Mapping, Sequence

from scene_reasoning.evaluation.suite import Target


def number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.{3 if value < 10 else 1}f}"


def cell(figure: str, figures: Mapping[str, float], targets: Sequence[Target]) -> str:
    value = figures.get(figure)
    verdicts = [f"({target}: {'met' if target.met_by(value) else 'MISSED'})" for target in targets if target.figure == figure]
    return " ".join([number(value), *verdicts])


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the head."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(text.ljust(width) for text, width in zip(row, widths, strict=True))} |" for row in ruled)
