"""`rgbd-face evaluate`."""

import json
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import typer

from rgbd_face_ros.cli.options import (
    ConfigOption,
    JsonOption,
    counted,
    load_settings,
    progress,
    warn,
)
from rgbd_face_ros.errors import InputError
from rgbd_face_ros.evaluate import metrics, splits, tables
from rgbd_face_ros.evaluate.samples import Sample, sample
from rgbd_face_ros.evaluate.trial import trial
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.sources.folder import people, read_capture

_USUAL_FOLDS = 5
_ENDING = re.compile(r"(_depth\.png|\.pcd|\.ply)$", re.IGNORECASE)


def _patterns(flag: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(flag, metavar="PATTERN", help=f"{help} May be repeated.")


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Captures, in a subfolder a person.")],
    enroll: Annotated[
        list[str] | None, _patterns("--enroll", "Captures to enrol, such as front or '2[4-9]'.")
    ] = None,
    probe: Annotated[
        list[str] | None, _patterns("--probe", "Captures to identify; by default all the rest.")
    ] = None,
    folds: Annotated[
        int | None,
        typer.Option(
            min=2, max=1000, metavar="K", help="Cross-validate. Without --enroll, 5 is the default."
        ),
    ] = None,
    strangers: Annotated[
        list[str] | None, _patterns("--strangers", "People who are never enrolled.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML report. It shows faces.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure recognition on a capture folder. No gallery is read or changed."""
    if (enroll and folds) or (probe and not enroll):
        raise InputError("Give either --folds, or --enroll with an optional --probe.")
    if report is not None and not (report.suffix in (".html", ".htm") and report.parent.is_dir()):
        raise InputError(
            f"{report} cannot be the report. Name an .html file in a folder that exists."
        )
    settings, captures = load_settings(config), people(folder)
    owners = {str(path.relative_to(folder)): who for who in captures for path in captures[who]}
    names = {source: _names(Path(source)) for source in owners}
    unknown = _matching({person: [person] for person in captures}, strangers or [], "--strangers")
    if unknown == captures.keys():
        raise InputError("--strangers matches everyone. Leave somebody to enrol.")
    if enroll:
        chosen = {
            each for each in _matching(names, enroll, "--enroll") if owners[each] not in unknown
        }
        probed = _matching(names, probe or ["*"], "--probe") - chosen
        samples = _read(folder, {each: owners[each] for each in sorted(chosen | probed)}, settings)
        enrolled = [each for each in samples if each.source in chosen]
        trials = [(enrolled, [each for each in samples if each.source in probed])]
        split = f"enrolling {', '.join(enroll)}"
    else:
        samples = _read(folder, owners, settings)
        enrolled = [each for each in samples if each.person not in unknown]
        trials = splits.folds(samples, folds or _USUAL_FOLDS, unknown)
        split = f"in {counted(len(trials), 'fold')}"
    outcomes = [each for pair in progress(trials, "Matching") for each in trial(*pair, settings)]
    if all(each.stranger for each in outcomes):
        raise InputError(
            f"Nobody in {folder} has one capture to enrol and another to identify. "
            "Add captures, or change the patterns."
        )
    if left_out := sorted({each.probe.person for each in outcomes if each.stranger} - unknown):
        warn(f"Counted as strangers, with no capture to enrol: {', '.join(left_out)}.")
    about = (
        f"{folder}: {counted(len(captures), 'person', 'people')}, "
        f"{counted(len(samples), 'capture')}, {split}. "
        f"Method {settings.method}, min_confidence {settings.min_confidence:g}."
    )
    results = {"about": about, **metrics.results(outcomes)}
    if as_json:
        print(json.dumps(results))
    else:
        print(about, end="\n\n")
        tables.print_table(tables.condition_rows(results))
        print(f"\n{tables.LEGEND}")
    if report is None:
        warn("For curves, confusions and the worst errors, add --report report.html.")
    else:
        from rgbd_face_ros.evaluate.report import report as page  # Matplotlib is slow to import

        html = page(about, outcomes, enrolled, lambda source: read_capture(folder / source))
        _write_private(report, html)
        warn(f"Wrote {report}.")


def _names(path: Path) -> list[str]:
    """What a pattern may match: p02/left_depth.png, p02/left, left_depth.png or left."""
    whole = [path.as_posix(), Path(*path.parts[1:]).as_posix(), path.name]
    return whole + [_ENDING.sub("", name) for name in whole]


def _matching(names: dict[str, list[str]], patterns: Iterable[str], flag: str) -> set[str]:
    found = set()
    for pattern in patterns:
        matches = {
            key
            for key, aliases in names.items()
            if any(name == pattern or fnmatchcase(name, pattern) for name in aliases)
        }
        if not matches:
            example = next(iter(names.values()))[-1]
            raise InputError(
                f"{flag} {pattern!r} matches nothing. Names here are like {example!r}."
            )
        found |= matches
    return found


def _read(folder: Path, owners: dict[str, str], settings: Settings) -> list[Sample]:
    """A capture's condition is its name without a closing number."""
    samples = []
    for source, person in progress(owners.items(), "Finding faces", len(owners)):
        condition = _ENDING.sub("", Path(source).name).rstrip("0123456789_-. ") or "numbered"
        samples.append(sample(read_capture(folder / source), settings, person, condition, source))
    return samples


def _write_private(path: Path, page: str) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        file.write(page)
