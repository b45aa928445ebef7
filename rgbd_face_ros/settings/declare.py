"""How a setting is declared, and checked against its declaration."""

import dataclasses
import difflib
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field
from typing import Any, TypeVar

from rgbd_face_ros.errors import InputError

Group = TypeVar("Group", bound="Checked")

_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (numbers.Real, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "text"),
}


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


@dataclass(frozen=True)
class Checked:
    """A base for frozen dataclasses of `setting` fields. An instance is always valid."""

    def __post_init__(self) -> None:
        for key, declared in self.declarations().items():
            value = _checked(key, getattr(self, declared.name), declared)
            object.__setattr__(self, declared.name, value)

    @classmethod
    def declarations(cls) -> dict[str, Field[Any]]:
        """The fields by key."""
        return {declared.name.rstrip("_"): declared for declared in dataclasses.fields(cls)}

    def values(self) -> dict[str, Any]:
        """The values by key."""
        return {key: getattr(self, each.name) for key, each in self.declarations().items()}

    def updated(self: Group, values: Mapping[str, Any]) -> Group:
        """A copy with other values, given by key."""
        declared = self.declarations()
        check_keys(values, declared)
        return dataclasses.replace(self, **{declared[key].name: values[key] for key in values})


def check_keys(keys: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for key in keys:
        if key not in known:
            [nearest] = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0)
            raise InputError(f"There is no setting {key[:60]!r}. The nearest is {nearest!r}.")


def _checked(key: str, value: Any, declared: Field[Any]) -> Any:
    kind: Any = type(declared.default)
    accepted, wanted = _KINDS[kind]
    limits, unit, choices = (declared.metadata[name] for name in ("limits", "unit", "choices"))
    if limits:
        wanted += f" from {limits[0]:g} to {limits[1]:g}"
    if unit:
        wanted += f", in {unit}"
    if choices:
        wanted = "one of " + ", ".join(map(repr, choices))
    if (
        isinstance(value, accepted)
        and isinstance(value, bool) == (kind is bool)
        and (not limits or limits[0] <= value <= limits[1])  # false for NaN too
        and (not choices or value in choices)
        and (kind is not int or value % 1 == 0)
    ):
        return kind(value)
    message = f"{key} is {value!r:.60}, but must be {wanted}."
    is_length = unit == "metres" and limits and type(value) in (int, float)
    if is_length and 1000 * limits[0] <= value <= 1000 * limits[1]:
        message += f" For {value:g} millimetres, write {value / 1000:g}."
    raise InputError(message)
