"""Which topics of a bag make up one camera, judged by their first messages."""

import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from rgbd_face_ros.errors import InputError
from rgbd_face_ros.sources.image_messages import is_rectified, same_frame

_INFRARED = re.compile(r"[/_](ir|infra\w*)([/_]|$)")
_DEPTH_PICTURE = re.compile(r"/(depth|depth_image|image_depth\w*)(/|$)")
_TRANSPORT = re.compile(r"/compressed(Depth)?$")


class Topics(NamedTuple):
    main: str  # depth images or clouds
    info: str = ""  # empty for clouds
    color: str = ""


def choose_topics(first: Mapping[str, Any], wanted: Collection[str] = ()) -> Topics:
    """`wanted` holds topics or namespaces. What it leaves open is found by frame and by name."""
    for name in wanted:
        if not _within(first, [name]):
            raise InputError(f"There is no topic {name!r}. Choose from: {_listed(first)}.")
    roles: dict[str, list[str]] = {"depth": [], "color": [], "info": [], "cloud": [], "": []}
    for topic in sorted(first):
        roles[_role(topic, first[topic])].append(topic)
    depths, clouds = roles["depth"], roles["cloud"]
    if _within(depths + clouds, wanted):
        depths, clouds = _within(depths, wanted), _within(clouds, wanted)
    colors, infos = (_within(roles[role], wanted) or roles[role] for role in ("color", "info"))

    def view(depth: str) -> Topics:
        color = _partner(depth, colors, first)
        return Topics(depth, _partner(color or depth, infos, first), color)

    # A compressed copy of a raw topic is no second camera.
    views = [
        view(depth) for depth in depths if _TRANSPORT.sub("", depth) not in {*depths} - {depth}
    ]
    calibrated = [each for each in views if each.info]
    registered = [
        each for each in calibrated if same_frame(first[each.main], first[each.color or each.info])
    ]
    in_color = [each for each in registered if each.color and not _INFRARED.search(each.color)]
    # The Azure Kinect registers both ways, and its colour camera's view is the sharper.
    in_color = [each for each in in_color if "_to_depth/" not in each.color] or in_color
    colored_clouds = [Topics(topic) for topic in clouds if _has_color(first[topic])]
    # Unregistered images come last, to be refused with their own cure when they are read.
    found = in_color or colored_clouds or registered or [*map(Topics, clouds)] or calibrated[:1]
    if len(found) > 1:
        raise InputError(
            "It has several cameras. Choose one with --topic, or the parameter bag_topics: "
            f"{_listed([each.main for each in found])}."
        )
    if found:
        return found[0]
    if views:
        raise InputError(f"It has no CameraInfo for {views[0].main}. Record camera_info too.")
    raise InputError(
        "It has neither depth (16-bit millimetres or float metres) nor a PointCloud2, only: "
        f"{_listed(first)}. Record the driver's registered depth too."
    )


def _role(topic: str, message: Any) -> str:
    if hasattr(message, "distortion_model"):
        return "info"
    if hasattr(message, "point_step"):
        return "cloud"
    layout = message.encoding if hasattr(message, "encoding") else message.format
    if not len(message.data):  # as image_transport sends when a codec does not suit a topic
        return ""
    if _INFRARED.search(topic) and not re.search("/(aligned_)?depth(_to_|/)", topic):
        return "color"
    if layout.startswith(("16UC1", "mono16", "32FC1", "64FC1")):
        if "jpeg" in layout or re.search("confidence|disparity", topic):
            return ""
        return "color" if layout.startswith("mono16") and _named_as_color(topic) else "depth"
    return "" if _DEPTH_PICTURE.search(topic) else "color"


def _named_as_color(topic: str) -> bool:
    """As /rgb_to_depth/image_raw is, and /depth_to_rgb/image_raw is not."""
    return bool(re.search(r"(rgb(?!d)|colou?r|mono)", topic.split("depth_to")[0]))


def _partner(topic: str, candidates: list[str], first: Mapping[str, Any]) -> str:
    def fit(other: str) -> tuple[int, ...]:
        return (
            same_frame(first[topic], first[other]),
            not _INFRARED.search(other),
            len(set(PurePosixPath(topic).parents) & set(PurePosixPath(other).parents)),
            is_rectified(topic) == is_rectified(other),
            "mono" not in other,
            not _TRANSPORT.search(other),
        )

    return max(candidates, key=fit, default="")


def _has_color(cloud: Any) -> bool:
    return any(field.name in ("rgb", "rgba") for field in cloud.fields)


def _within(topics: Collection[str], names: Collection[str]) -> list[str]:
    prefixes = tuple(f"{name.strip('/')}/" for name in names)
    return [topic for topic in topics if f"{topic.lstrip('/')}/".startswith(prefixes)]


def _listed(topics: Collection[str]) -> str:
    return ", ".join(sorted(topics)) or "nothing readable"
