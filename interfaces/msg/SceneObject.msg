# A remembered object. A word that is not known is empty.

int64 id                            # Kept when the object moves, and when it returns
string label                        # A singular lower-case noun, without its colour
string color                        # black, white, gray, red, orange, yellow, green, blue, purple, pink, brown or beige
geometry_msgs/Point position        # The centre of its box in the map frame, in metres
geometry_msgs/Vector3 size          # The length (along yaw), width and height of its box, in metres
float64 yaw                         # Radians about the map's z axis
builtin_interfaces/Time first_seen  # In the time of the images' headers
builtin_interfaces/Time last_seen   # Likewise
string state                        # present, or unconfirmed if its place was hidden at the last look
float64 confidence                  # Of the label, from 0 to 1
string material                     # Such as wood or metal
string shape                        # Such as round or rectangular
string zone                         # The user's zone that holds it
string name                         # What a user taught, such as "Anna's mug"
int64 support                       # The id of the object that carries it; 0 for none
