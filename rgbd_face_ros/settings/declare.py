"""How a setting is declared, and checked against its declaration."""

from dataclasses import field
from typing import Any


def setting(
    default: Any,
    help: str,
    *,
    limits: tuple[float, float] | None = None,
    unit: str = "",
    choices: tuple[str, ...] = (),
    node: str = "",
) -> Any:
    """A dataclass field. Its key in YAML and ROS is its name without a trailing underscore."""
    about = {"help": help, "limits": limits, "unit": unit, "choices": choices, "node": node}
    return field(default=default, metadata=about)


class Checked:
    """A base for frozen dataclasses of `setting` fields."""
