"""For pip, where there is no ROS. colcon builds this package through CMakeLists.txt."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["rgbd_face_ros*"]), "rgbd_face_ros.config"],
    package_dir={"rgbd_face_ros.config": "config"},
    # `make` and colcon own build/, and stale files there would get into the wheel.
    options={"build": {"build_base": "build/pip"}},
)
