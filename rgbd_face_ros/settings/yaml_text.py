"""Reads the YAML that people write: parameter files and calibrations."""

from pathlib import Path
from typing import Any

import yaml

from rgbd_face_ros import limits
from rgbd_face_ros.errors import InputError


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text, because YAML 1.1 and ROS disagree on what `2e-3` is."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # nested aliases grow exponentially
            raise yaml.MarkedYAMLError(
                problem="ROS reads no aliases", problem_mark=self.peek_event().start_mark
            )
        return super().compose_node(parent, index)


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping whose scalars are text."""
    content = limits.read_file(path, limits.MAX_YAML_BYTES)
    try:
        document = yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cure = "Correct the YAML, with plain spaces: no tabs, and no non-breaking spaces."
        raise InputError(f"{path}{line}: {error.problem}. {cure}") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} holds no `key: value` lines. Is it the right file?")
    return document
