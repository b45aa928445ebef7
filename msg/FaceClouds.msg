# The faces of one camera frame, best detection first. Empty when nobody is in view.

# The camera frame's own stamp and frame id.
std_msgs/Header header

FaceCloud[] faces

# On faces/canonical: the settings that made these faces, as a JSON object. The recognizer
# compares them only with a gallery made canonical in the same way.
string settings
