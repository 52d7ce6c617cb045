# One event that a watch asked for.

int64 id                            # Counts up, and is never used twice
int64 watch                         # The watch's id
int64 change                        # The id of the change behind it
string sentence                     # What happened
builtin_interfaces/Time stamp       # When it became known, in the time of the images' headers
sensor_msgs/CompressedImage before  # The change's pictures as JPEG; empty once they are pruned
sensor_msgs/CompressedImage after
