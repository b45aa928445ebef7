"""A node's ROS parameters, made from the settings' own declarations."""

from collections.abc import Mapping
from dataclasses import Field
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from rgbd_face_ros.settings.declare import Checked
from rgbd_face_ros.settings.method import Settings


def changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Raises `InputError` rather than let a running node take what it cannot use."""
    settings = settings.updated(values)
    if "reference" in values:
        from rgbd_face_ros.geometry.reference import load_reference  # the driver needs no Numba

        load_reference(settings.reference)
    return settings


def declare(node: Node, role: str, settings: Checked, read_only: bool) -> None:
    values = settings.values()
    for key, declared in settings.declarations().items():
        if declared.metadata["node"] in (role, ""):
            descriptor = _descriptor(declared, read_only)
            node.declare_parameter(key, values[key], descriptor, ignore_override=True)


def _descriptor(declared: Field[Any], read_only: bool) -> ParameterDescriptor:
    about = declared.metadata
    unit = f" In {about['unit']}." if about["unit"] else ""
    descriptor = ParameterDescriptor(description=about["help"] + unit, read_only=read_only)
    if about["choices"]:
        descriptor.additional_constraints = "One of " + ", ".join(map(repr, about["choices"]))
    if about["limits"]:
        kind = type(declared.default)
        low, high = map(kind, about["limits"])
        if kind is int:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
