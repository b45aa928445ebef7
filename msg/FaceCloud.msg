# One face.

# The same number for as long as the face stays in view.
uint32 track_id

# How well the points fit a face, 0 to 1. Set on faces/cropped only.
float64 quality

# In the camera's frame. The origin is the nose tip, x points out of the face, z to the scalp.
geometry_msgs/Pose pose

# On faces/cropped: x, y, z in the camera's frame, and rgb if the camera has colour.
# On faces/canonical: an organised grid of x, y, z in the face's own frame, with red, green and
# blue (0 to 255) and weight (0 for a cell that was not seen), all FLOAT32.
sensor_msgs/PointCloud2 cloud

# On faces/canonical, for a published method: the default method's features of the same face,
# which decide whether it is unknown.
float32[] witness
