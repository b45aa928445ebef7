# Everybody in one camera frame, best detection first. Empty when nobody is in view.

# The camera frame's own stamp and frame id.
std_msgs/Header header

FaceIdentity[] identities
