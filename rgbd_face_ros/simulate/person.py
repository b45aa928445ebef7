"""A simulated person: everything about them follows from a seed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rgbd_face_ros.frame import Array

_SKIN_TONES = np.array(
    [(226, 184, 164), (208, 162, 136), (178, 130, 100), (132, 90, 66), (88, 60, 47)]
)
_HAIR_TONES = np.array([(24, 21, 21), (44, 33, 28), (78, 54, 38), (122, 84, 52), (182, 150, 102)])
_IRISES = np.array([(48, 32, 24), (84, 56, 34), (96, 100, 66), (92, 118, 138)])


@dataclass(frozen=True)
class Person:
    seed: int

    @property
    def name(self) -> str:
        return f"sim-{self.seed:02d}"

    def random(self, topic: str) -> np.random.Generator:
        """The same numbers every time for one person and topic."""
        return np.random.default_rng([self.seed, *topic.encode()])


@dataclass(frozen=True, eq=False)
class Looks:
    """Colours are RGB, and lengths millimetres."""

    male: bool
    skin: Array
    hair: Array
    iris: Array
    shirt: Array
    hair_thickness: float
    hair_length: float  # how far it hangs below the ears; 0 for short hair
    hairline: float  # above the average
    beard: float  # 0 for none, through stubble, to 1
    goatee: bool


@lru_cache(maxsize=64)
def looks(person: Person) -> Looks:
    rng = person.random("looks")
    male = bool(rng.random() < 0.5)
    darkness = rng.beta(1.1, 1.9)
    fairness = rng.random() * max(1 - 1.7 * darkness, 0.15)
    hair = _between(_HAIR_TONES, fairness)
    if rng.random() < 0.12:
        hair += (165 - hair) * rng.uniform(0.3, 0.9)
    long_hair = not male and rng.random() < 0.75
    return Looks(
        male=male,
        skin=_between(_SKIN_TONES, darkness) * rng.normal(1, 0.018, 3).astype(np.float32),
        hair=hair,
        iris=_between(_IRISES, fairness * rng.uniform(0.4, 1.4)),
        shirt=rng.uniform(40, 170) + rng.uniform(-40, 50, 3),
        hair_thickness=rng.uniform(3, 15) if male else rng.uniform(8, 17),
        hair_length=rng.uniform(50, 170) if long_hair else 0.0,
        hairline=rng.normal(2, 8) if male else rng.normal(-5, 6),
        beard=float(rng.choice([0.1, 0.1, 0.2, 0.4, 0.7, 0.95])) if male else 0.0,
        goatee=bool(rng.random() < 0.25),
    )


def _between(colors: Array, along: float) -> Array:
    stops = np.linspace(0, 1, len(colors))
    return np.array([np.interp(along, stops, channel) for channel in colors.T], np.float32)
