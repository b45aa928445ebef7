"""Figures as tables, for the terminal, the report and the benchmarks."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Rows = Sequence[Sequence[Any]]  # the header first

_COLUMNS = {
    "probes": "probes",
    "found": "found",
    "depth": "depth",
    "texture": "texture",
    "fused": "fused",
    "named": "named",
    "misnamed": "misnamed",
}
_STRANGER_COLUMNS = {"stranger_probes": "strangers", "strangers_named": "given a name"}
LEGEND = (
    "In percent. Depth, texture and fused are rank-1, and a missed face is an error. "
    "Named and misnamed count the names that were given."
)


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"
    return "-" if value is None else str(value)


def condition_rows(results: dict[str, Any]) -> Rows:
    columns = _COLUMNS | (_STRANGER_COLUMNS if results["overall"]["stranger_probes"] else {})
    conditions = results["conditions"].items() if len(results["conditions"]) > 1 else ()
    summaries = [*conditions, ("all", results["overall"])]
    rows = [[name, *(summary[key] for key in columns)] for name, summary in summaries]
    return [["condition", *columns.values()], *rows]


def calibration_rows(bands: Iterable[dict[str, Any]]) -> Rows:
    rows = [
        [f"{band['from']:g} to {band['to']:g}", band["probes"], band["confidence"], band["right"]]
        for band in bands
    ]
    return [["confidence", "probes", "mean confidence, %", "best match right, %"], *rows]


def print_table(rows: Rows, title: str = "") -> None:
    """As Markdown, on standard output."""
    header, *body = ([Text(cell(value)) for value in row] for row in rows)
    table = Table(box=box.MARKDOWN)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left")
    for row in body:
        table.add_row(*row)
    console = Console(width=1000, color_system=None)
    with console.capture() as captured:
        console.print(table)
    if title:
        print(f"\n### {title}\n")
    print(captured.get().strip(), flush=True)
