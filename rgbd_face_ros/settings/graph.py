"""The settings of the ROS graph. They are fixed once a node has started."""

from dataclasses import dataclass
from typing import NamedTuple

from rgbd_face_ros.settings.declare import Checked, setting

_DRIVER = "kinect_driver"


class Preset(NamedTuple):
    """What a camera's driver publishes by default. `camera_info` lies beside the colour topic."""

    color: str
    depth: str
    frame_id: str
    start: str  # the command that starts the driver with depth registered to colour


PRESETS = {
    "realsense": Preset(
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "camera_color_optical_frame",
        "ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true",
    ),
    "azure_kinect": Preset(
        "/rgb/image_raw",
        "/depth_to_rgb/image_raw",
        "rgb_camera_link",
        "ros2 launch azure_kinect_ros_driver driver.launch.py",
    ),
    "kinect2": Preset(
        "/kinect2/qhd/image_color_rect",
        "/kinect2/qhd/image_depth_rect",
        "kinect2_rgb_optical_frame",
        "ros2 launch kinect2_bridge kinect2_bridge_launch.yaml",
    ),
    "openni2": Preset(
        "/camera/rgb/image_raw",
        "/camera/depth_registered/image_raw",
        "camera_rgb_optical_frame",
        "ros2 launch openni2_camera camera_with_cloud.launch.py",
    ),
    "orbbec": Preset(
        "/camera/color/image_raw",
        "/camera/depth/image_raw",
        "camera_color_optical_frame",
        "ros2 launch orbbec_camera MODEL.launch.py depth_registration:=true",
    ),
    "oak": Preset(
        "/oak/rgb/image_raw",
        "/oak/stereo/image_raw",
        "oak_rgb_camera_optical_frame",
        "ros2 launch depthai_ros_driver camera.launch.py",
    ),
}


@dataclass(frozen=True)
class GraphSettings(Checked):
    """`node` names the node that owns each setting. Without one, every node has it."""

    autostart: bool = setting(True, "Configure and activate without a lifecycle manager.")
    source: str = setting(
        "kinect",
        "Where frames come from. Setting bag, folder, camera or depth_topic implies it.",
        choices=("kinect", "topics", "bag", "folder", "simulated"),
        node=_DRIVER,
    )
    camera: str = setting(
        "", "Use the topics of this camera's driver.", choices=("", *PRESETS), node=_DRIVER
    )
    depth_topic: str = setting("", "Depth images, registered to colour.", node=_DRIVER)
    color_topic: str = setting("", "Colour or infrared images.", node=_DRIVER)
    info_topic: str = setting("", "CameraInfo. By default, the one beside colour.", node=_DRIVER)
    max_skew: float = setting(
        0.02,
        "Colour and depth topics are paired when their stamps are closer than this.",
        limits=(0.001, 1.0),
        unit="seconds",
        node=_DRIVER,
    )
    bag: str = setting("", "A rosbag2 folder, or an .mcap, .db3 or ROS 1 .bag file.", node=_DRIVER)
    bag_topics: str = setting(
        "", "For a bag with several cameras: one's topics, with commas between.", node=_DRIVER
    )
    folder: str = setting("", "A capture folder, played as two stills a second.", node=_DRIVER)
    rate: float = setting(
        1.0, "Speed of a bag, a folder or the simulator.", limits=(0.01, 100.0), node=_DRIVER
    )
    loop: bool = setting(False, "Start a bag or folder again at its end.", node=_DRIVER)
    lockstep: bool = setting(
        False, "Send each frame when the last one has been answered, and drop none.", node=_DRIVER
    )
    exit_at_end: bool = setting(False, "Exit at the end of a bag or folder.", node=_DRIVER)
    frame_id: str = setting(
        "camera_rgb_optical_frame", "For sources that name no frame themselves.", node=_DRIVER
    )
    gallery: str = setting(
        "", "The gallery file. Empty for the one that rgbd-face uses.", node="recognizer"
    )
    allow_enrollment: bool = setting(
        False, "Let anyone on the ROS network enrol, list and forget people.", node="recognizer"
    )

    def chosen_source(self) -> str:
        implied = {
            "bag": self.bag,
            "folder": self.folder,
            "topics": self.camera or self.depth_topic,
        }
        if self.source != "kinect":
            return self.source
        return next((source for source, given in implied.items() if given), self.source)
