"""Seven expressions, as displacements of the template head."""

from functools import cache

import numpy as np

from rgbd_face_ros.frame import Array
from rgbd_face_ros.simulate.mesh import bell, ramp
from rgbd_face_ros.simulate.template import MOUTH_HALF_WIDTH, MOUTH_Z, SLIT, push, template

# Each action, at full strength: arguments of `push`.
_ACTIONS: dict[str, list[tuple[float, float, tuple[float, float], tuple[float, float, float]]]] = {
    "corners up": [(26, -31, (11, 11), (-4, 6.5, 6.5)), (38, -2, (14, 14), (3.5, 1, 3))],
    "corners down": [(25, -33, (9, 10), (-1, 1, -5)), (0, -52, (14, 9), (2.5, 0, 2))],
    "brows up": [(28, 53, (24, 13), (0.5, 0, 6))],
    "inner brows up": [(13, 51, (11, 9), (0.5, -1, 5))],
    "frown": [(16, 49, (14, 8), (2, -3, -4.5))],
    "squint": [(32, 27, (13, 4), (0.7, 0, 1.8))],
    "sneer": [(13, -17, (12, 14), (1.5, 0.5, 4.5)), (9, 20, (9, 11), (1, 0, 2))],
    "lips pressed": [(0, -27, (18, 4), (-2, 0, -1.5)), (0, -38, (18, 4), (-2, 0, 1.5))],
}
# How far the lips part, in millimetres, and the actions.
_RECIPES: dict[str, tuple[float, dict[str, float]]] = {
    "neutral": (0, {}),
    "smile": (6, {"corners up": 1, "squint": 0.7}),
    "open_mouth": (26, {"brows up": 0.2}),
    "surprise": (13, {"brows up": 1}),
    "anger": (0, {"frown": 1, "squint": 0.8, "lips pressed": 1}),
    "sadness": (0, {"corners down": 1, "inner brows up": 1}),
    "disgust": (3, {"sneer": 1, "frown": 0.7, "squint": 1, "corners down": 0.5}),
}
EXPRESSIONS = tuple(_RECIPES)


@cache
def displacement(expression: str) -> Array:
    gap, actions = _RECIPES[expression]
    field = _open_jaw(gap)
    for action, amount in actions.items():
        for arguments in _ACTIONS[action]:
            field += amount * push(*arguments)
    return field


def _open_jaw(gap: float) -> Array:
    head = template()
    x, y, z = np.moveaxis(head.points, -1, 0)
    between_corners = np.sqrt(np.maximum(1 - (y / MOUTH_HALF_WIDTH) ** 2, 0)) * head.front
    below_lips = np.clip((MOUTH_Z + SLIT - z) / (2 * SLIT), 0, 1)
    cheek = ramp(z, MOUTH_Z + 14 + 0.4 * np.abs(y), MOUTH_Z - 22)
    # Teeth, in the upper half of the slit, grow no taller than 8 mm.
    teeth = min(8 / max(gap, 1), 0.75)
    below_lips = np.interp(below_lips, [0, 0.6, 1], [0, teeth, 1])
    follows = (between_corners * below_lips + (1 - between_corners) * cheek) * head.front
    # The jaw turns about its joint, in front of the ear and 95 mm from the lips.
    turn = follows * gap / 95
    inside = (
        (0.15 + ramp(below_lips, teeth, teeth + 0.1))
        * (np.abs(z - MOUTH_Z) < 0.9 * SLIT)
        * between_corners
    )
    moves = [
        turn * (z - 12) - inside * gap,
        -0.004 * gap * y * bell(z, MOUTH_Z, 20),
        -turn * (x + 108),
    ]
    return np.stack(moves, -1).astype(np.float32)
