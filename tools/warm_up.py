"""Compile the kernels of the default method, so that parallel tests find them cached."""

from rgbd_face_ros.pipeline import warm_up
from rgbd_face_ros.settings.method import Settings

warm_up(Settings())
