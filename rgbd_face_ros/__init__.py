"""Face recognition from an RGB-D camera. Start at `rgbd_face_ros.pipeline`."""
