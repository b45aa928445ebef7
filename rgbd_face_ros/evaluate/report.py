"""One HTML page that needs no other file, no script and no network."""

import base64
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from rgbd_face_ros.evaluate import charts, metrics, tables
from rgbd_face_ros.evaluate.samples import Sample
from rgbd_face_ros.evaluate.trial import Outcome
from rgbd_face_ros.frame import Frame

_MOST_CONFUSIONS = 15
_MOST_ERRORS = 12
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Face recognition report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin: 2rem 0 .4rem }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
.row { display: flex; flex-wrap: wrap; gap: 0 1.5rem }
figure { margin: 0 0 1rem; width: 256px }
figure.chart { width: 460px }
img { width: 100%; display: block }
figcaption, .note { color: #555; font-size: 13px }
.error { margin: .6rem 0 .3rem; font-weight: 600 }
</style>
<h1>Face recognition report</h1>"""


def report(
    about: str,
    outcomes: Sequence[Outcome],
    enrolled: Sequence[Sample],
    read: Callable[[str], Frame],
) -> str:
    """`read` gives the frame of a sample's source."""
    results = metrics.results(outcomes)
    parts = [
        _HEAD,
        f"<p>{escape(about)}</p>",
        "<h2>By condition</h2>",
        _table(tables.condition_rows(results)),
        f'<p class="note">{tables.LEGEND}</p>',
        "<h2>Curves</h2>",
        _curves(results),
        "<h2>Calibration</h2>",
        _table(tables.calibration_rows(results["calibration"])),
        "<h2>Confusions</h2>",
        _confusions(results["confusions"]),
        "<h2>Worst errors</h2>",
    ]
    worst = metrics.errors(outcomes)
    parts.append(_shown(len(worst), _MOST_ERRORS))
    parts += [_error(outcome, enrolled, read) for outcome in worst[:_MOST_ERRORS]]
    return "\n".join([*parts, "</html>\n"])


def _table(rows: tables.Rows) -> str:
    lines = []
    for index, row in enumerate(rows):
        tag = "td" if index else "th"
        cells = "".join(f"<{tag}>{escape(tables.cell(value))}</{tag}>" for value in row)
        lines.append(f"<tr>{cells}</tr>")
    return f'<div class="scroll"><table>{"".join(lines)}</table></div>'


def _figure(png: bytes, caption: str, kind: str = "") -> str:
    source, text = base64.b64encode(png).decode(), escape(caption)
    image = f'<img alt="{text}" src="data:image/png;base64,{source}">'
    return f'<figure class="{kind}">{image}<figcaption>{text}</figcaption></figure>'


def _shown(count: int, most: int) -> str:
    if count > most:
        return f'<p class="note">The first {most} of {count}.</p>'
    return "" if count else "<p>None.</p>"


def _curves(results: dict[str, Any]) -> str:
    cmc = _figure(charts.cmc_chart(results["cmc"]), "Cumulative match characteristic", "chart")
    open_set = '<p class="note">The open-set curve needs --strangers.</p>'
    if results["open_set"]["threshold"]:
        chart = charts.open_set_chart(results["open_set"], results["overall"])
        open_set = _figure(chart, "Open-set identification", "chart")
    return f'<div class="row">{cmc}{open_set}</div>'


def _confusions(confusions: list[dict[str, Any]]) -> str:
    header = ["person", "taken for", "probes", "given that name"]
    rows = [list(each.values()) for each in confusions[:_MOST_CONFUSIONS]]
    return _shown(len(confusions), _MOST_CONFUSIONS) + (_table([header, *rows]) if rows else "")


def _error(outcome: Outcome, enrolled: Sequence[Sample], read: Callable[[str], Frame]) -> str:
    probe = outcome.probe
    who = f"{probe.person}, a stranger," if outcome.stranger else probe.person
    if outcome.best_match is None:
        verdict = "had nobody to be compared with" if probe.faces else "was not found"
    elif outcome.name:
        verdict = f"was named {outcome.name}, at confidence {outcome.confidence:.3f}"
    else:
        verdict = f"stayed unknown, nearest {outcome.best_match}, at {outcome.confidence:.3f}"
    shown = [(probe, f"probe: {probe.source}")]
    for person in outcome.best_match, probe.person:
        others = (each for each in enrolled if each.person == person and each is not probe)
        if other := next((each for each in others if each.faces), None):
            shown.append((other, f"enrolled: {other.source}"))
    figures = (_figure(charts.thumbnail(each, read(each.source)), text) for each, text in shown)
    title = escape(f"{who} {verdict}")
    return f'<p class="error">{title}</p><div class="row">{"".join(figures)}</div>'
