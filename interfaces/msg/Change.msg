# One change in the scene. An id that does not apply is 0, a word is empty, and a position is NaN.

string ADD=add
string REMOVE=remove
string MOVE=move
string REPLACE=replace

std_msgs/Header header             # The map frame, and the time when the change was seen
int64 id                           # Counts up through the history
int64 snapshot                     # The time step that revealed it
string type                        # One of the constants above
int64 object                       # The object's id; in a replace, the new one's
string label                       # Its noun
string color                       # Its colour
geometry_msgs/Point from_position  # Its centre before, in metres ("from" in JSON); NaN in an add
geometry_msgs/Point to_position    # Its centre after, in metres ("to" in JSON); NaN in a remove
string from_place                  # Where it was, such as "on the desk"
string to_place                    # Where it is
int64 old_object                   # In a replace, the id of the object that went
string old_label                   # Its noun
string old_color                   # Its colour
int64 supersedes                   # The id of an earlier add that this move explains
string caption                     # The change in one sentence
float64 confidence                 # From 0 to 1
string engine                      # The captioner that found it
builtin_interfaces/Time earliest   # It happened after this time
builtin_interfaces/Time latest     # and before this one
string zone                        # The user's zone where it is; in a remove, where it was
string from_zone                   # The zone where it was
geometry_msgs/Vector3 size         # The length, width and height of the object's box, in metres
