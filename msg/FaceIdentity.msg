# Who one face is.

# The camera frame's own stamp and frame id.
std_msgs/Header header

# The same number for as long as the face stays in view.
uint32 track_id

# False for a stranger, and for a face that has not been seen well enough yet.
bool known

# Empty unless known.
string name

# The probability, 0 to 1, that the face is the enrolled person whom it resembles most.
# A name that a track already has is held through weak frames, so it may sag while known.
float32 confidence

# The origin is the nose tip, x points out of the face, z to the scalp (REP 155).
geometry_msgs/Pose pose
