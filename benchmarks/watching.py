"""Runs the pipeline over simulated scenes, and sets what it says against the truth."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from rgbd_face_ros.frame import Identity
from rgbd_face_ros.pipeline import Pipeline
from rgbd_face_ros.settings.method import Settings
from rgbd_face_ros.simulate.person import Person
from rgbd_face_ros.simulate.scene import Scene
from rgbd_face_ros.simulate.sequences import Script, play
from rgbd_face_ros.simulate.stills import enrolment_views, vary
from rgbd_face_ros.simulate.subject import Subject

ENROLLED = [Person(seed) for seed in range(200, 220)]
STRANGERS = [Person(seed) for seed in range(300, 400)]
ROOMS = 6
_ON_A_HEAD = 0.15  # metres from its nose


def nose_error(identity: Identity, subject: Subject) -> float:
    return float(np.linalg.norm(identity.pose[:3, 3] - subject.nose))


@dataclass
class Watched:
    """One sequence. For each person, the answer in each frame that they were found in."""

    answers: dict[Person, list[tuple[float, Identity]]] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, stamp: float, scene: Scene, identities: list[Identity]) -> None:
        self.counts["frames"] += 1
        seen = set()
        for identity in identities:
            near = [each for each in scene.subjects if nose_error(identity, each) < _ON_A_HEAD]
            if not near:
                self.counts["faces on nobody"] += 1
                self.counts["wrong names"] += identity.name is not None
                continue
            person = min(near, key=lambda each: nose_error(identity, each)).person
            self.counts["people found twice"] += person in seen
            self.counts["wrong names"] += identity.name not in (None, person.name)
            self.answers.setdefault(person, []).append((stamp, identity))
            seen.add(person)

    def named_at(self, person: Person) -> float:
        times = (time for time, each in self.answers.get(person, []) if each.name == person.name)
        return next(times, np.inf)

    def names(self, person: Person, since: float = 0) -> list[str | None]:
        return [each.name for time, each in self.answers.get(person, []) if time >= since]

    def tracks(self, person: Person) -> set[int]:
        return {each.track_id for _, each in self.answers.get(person, [])}


class Watcher:
    def __init__(self, settings: Settings) -> None:
        self.pipeline = Pipeline(settings)
        for person in ENROLLED:
            self.pipeline.enroll(person.name, enrolment_views(person))
        self.totals: Counter[str] = Counter()
        self._sequences = 0

    def watch(self, script: Script, seconds: float) -> Watched:
        """Each sequence has a new pipeline, and its own light, room and noise."""
        self._sequences += 1
        seed = self._sequences

        def staged(time: float) -> Scene:
            scene = script(time)
            lighting = vary(scene.lighting, np.random.default_rng(seed))
            return replace(scene, lighting=lighting, room=seed % ROOMS)

        pipeline, watched = Pipeline(self.pipeline.settings, self.pipeline.gallery), Watched()
        for frame, scene in play(staged, seconds, seed=seed):
            watched.add(frame.stamp or 0.0, scene, pipeline.identify(frame))
        self.totals.update(watched.counts)
        return watched
