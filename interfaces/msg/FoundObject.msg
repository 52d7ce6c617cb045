# An object that fits a description, and where to go for it.

# The fields of SceneObject, which describes them.
int64 id
string label
string color
geometry_msgs/Point position
geometry_msgs/Vector3 size
float64 yaw
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
string state
float64 confidence
string material
string shape
string zone
string name
int64 support

geometry_msgs/PoseStamped approach   # A goal for the robot's base, facing the object. Its frame_id is empty if there is none
geometry_msgs/PoseStamped seen_from  # The position and heading of the camera that saw it best. Likewise
