"""Which samples are enrolled, and which are probes. Strangers are never enrolled."""

from collections import Counter
from collections.abc import Collection, Sequence

from rgbd_face_ros.evaluate.samples import Sample

Split = tuple[list[Sample], list[Sample]]  # to enrol, and to identify


def folds(samples: Sequence[Sample], count: int, strangers: Collection[str] = ()) -> list[Split]:
    """Each sample is a probe once.

    A fold is a run of each person's samples, since neighbours in a recording are near copies.
    """
    totals = Counter(each.person for each in samples)
    seen: Counter[str] = Counter()
    splits: list[Split] = [([], []) for _ in range(count)]
    for each in samples:
        own_fold = seen[each.person] * count // totals[each.person]
        seen[each.person] += 1
        for fold, (enrol, probes) in enumerate(splits):
            if fold == own_fold:
                probes.append(each)
            elif each.person not in strangers:
                enrol.append(each)
    return [(enrol, probes) for enrol, probes in splits if probes]


def by_condition(
    samples: Sequence[Sample], conditions: Collection[str], people: Collection[str] | None = None
) -> Split:
    """Enrol these conditions of `people`, or of everyone. All other samples are probes."""
    enrol: list[Sample] = []
    probes: list[Sample] = []
    for each in samples:
        chosen = each.condition in conditions and (people is None or each.person in people)
        (enrol if chosen else probes).append(each)
    return enrol, probes
