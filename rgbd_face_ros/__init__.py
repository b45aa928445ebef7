"""Face recognition from an RGB-D camera. Start at `rgbd_face_ros.pipeline`."""

from pkgutil import extend_path

# Run from a checkout, this folder would hide the msg, srv and action that colcon generates.
__path__ = extend_path(__path__, __name__)
