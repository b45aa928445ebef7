"""Settings from a ROS parameter file, so that one file serves the nodes and the command line."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.settings.declare import check_keys
from rgbd_face_ros.settings.graph import GraphSettings
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.settings.yaml_text import read_yaml

_PARAMETERS = "ros__parameters"
_DECLARED = Settings.declarations() | GraphSettings.declarations()
_OWNERS = {key: each.metadata["node"] for key, each in _DECLARED.items() if each.metadata["node"]}
_NODES = sorted(set(_OWNERS.values()))
_KEYS_OF_ROS = ("use_sim_time", "qos_overrides", "start_type_description_service")
_TRUTHS = {"true": True, "yes": True, "on": True, "y": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "n": False}


def load(path: str | Path) -> Settings:
    """The method's settings. `path` may also name a packaged file, such as "sparse_paper"."""
    return load_all(path)[0]


def load_all(path: str | Path) -> tuple[Settings, GraphSettings]:
    path = locate(path)
    document = read_yaml(path)
    try:
        return settings_from({key: _typed(key, text) for key, text in _values(document).items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def settings_from(values: Mapping[str, Any]) -> tuple[Settings, GraphSettings]:
    """From parameters by key. Those of ROS itself are passed over, and any other is refused."""
    check_keys((key for key in values if key.split(".")[0] not in _KEYS_OF_ROS), _DECLARED)
    return (
        Settings().updated({key: values[key] for key in Settings.declarations() if key in values}),
        GraphSettings().updated(
            {key: values[key] for key in GraphSettings.declarations() if key in values}
        ),
    )


def locate(path: str | Path) -> Path:
    """The file itself if it exists, or else the packaged parameter file of that name."""
    path = Path(path).expanduser()
    if path.exists() or str(path.parent) not in (".", "config"):
        return path
    package = Path(__file__).resolve().parents[1]
    # A wheel holds the files inside the package, and a checkout beside it.
    packaged = (folder / "config" / f"{path.stem}.yaml" for folder in (package, package.parent))
    return next(filter(Path.exists, packaged), path)


def _values(document: dict[str, Any]) -> dict[str, Any]:
    """The parameters of this package's nodes. A node's own section overrides a wildcard."""
    sections = list(_sections(document, "**"))
    ours = [(node, values) for node, values in sections if node in ("**", "*", *_NODES)]
    if sections and not ours:
        raise InputError(f"No section is for this package. Use /** or {', '.join(_NODES)}.")
    shared: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for node, values in ours:
        target = own if node in _NODES else shared
        for key, value in values.items():
            if target is own and (owner := _OWNERS.get(key, node)) != node:
                raise InputError(f"{key} has no effect on {node}. Move it to {owner} or to /**.")
            if target.setdefault(key, value) != value and key in _OWNERS:
                raise InputError(f"{key} has two values in different sections. Keep one.")
    return shared | own


def _sections(tree: dict[str, Any], node: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's name and parameters, through any namespaces."""
    for key, value in tree.items():
        if key == _PARAMETERS and isinstance(value, dict):
            yield node, value
        elif isinstance(value, dict):
            yield from _sections(value, key.rsplit("/", 1)[-1])
        elif key != _PARAMETERS or value:
            raise InputError(
                f"{key[:60]!r} is outside a node's parameters. Begin with the lines `/**:` and "
                f"`  {_PARAMETERS}:` (two underscores), and indent the settings below them."
            )


def _typed(key: str, value: Any) -> Any:
    """Text as the declared kind. What does not convert is left for the check to refuse."""
    kind = type(_DECLARED[key].default) if key in _DECLARED else str
    if not isinstance(value, str) or kind is str:
        return value
    if kind is bool:
        return _TRUTHS.get(value.lower(), value)
    for number in (int, float):
        with suppress(ValueError):
            return number(value)
    return value
