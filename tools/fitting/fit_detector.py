"""Fit the detector's networks on simulated people, real captures and empty rooms."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import typer
from augment import vary
from captures import real_people, without_fold
from depth_examples import Example, simulated_people, simulated_rooms, simulated_things
from labels import label
from lessons import gather, glance_lesson, step_lesson
from perceptron import learn

from rgbd_face_ros.detect.networks import PACKAGED, network
from rgbd_face_ros.sources.folder import captures, read_capture

NAMES = "glance", "rough", "fine"


def main(data: Path, output: Path = PACKAGED, hold_out: int | None = None) -> None:
    """DATA holds rap3df, cao and rooms. The packaged networks suggest the real faces' poses."""
    rng = np.random.default_rng(0)
    real_rooms = [Example(read_capture(path)) for path in captures(data / "rooms")]
    real_rooms, made_rooms = without_fold(real_rooms, hold_out), list(simulated_rooms(120))
    pool = [*simulated_people(450, 30, rng), *simulated_things(2000, rng)]
    pool += 20 * real_rooms + 6 * made_rooms
    for name, repeats in ("rap3df", 16), ("cao", 3):
        for frames in without_fold(real_people(data / name), hold_out):
            pool += repeats * label(frames, list(map(network, NAMES)), rng)

    def examples(passes: int) -> Iterator[Example]:
        return (vary(example, real_rooms + made_rooms, rng) for example in passes * pool)

    glance = learn(gather(examples(4), partial(glance_lesson, rng=rng)), (160, 96), 10, 2.0)
    teach = partial(step_lesson, rng=rng, earlier=[glance], spread=1.5)
    rough = learn(gather(examples(2), teach), (128, 96), 10, 0.5)
    teach = partial(step_lesson, rng=rng, earlier=[glance, rough, rough], spread=0.5)
    fine = learn(gather(examples(3), teach), (160, 96), 12, 0.7)
    layers: dict[str, Any] = {
        f"{name}{index}": layer.astype(np.float16)
        for name, net in zip(NAMES, (glance, rough, fine), strict=True)
        for index, layer in enumerate(net.layers)
    }
    np.savez_compressed(output, **layers)


if __name__ == "__main__":
    typer.run(main)
