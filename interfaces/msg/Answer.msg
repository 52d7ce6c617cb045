# The reply to a question.

string ANSWERED=answered
string ACCEPTED=accepted              # A watch was set or a name learnt; the sentence repeats what was understood
string NOT_SEEN=not_seen              # It is about something that was never seen
string AMBIGUOUS=ambiguous            # It fits several objects, which are listed
string NOT_UNDERSTOOD=not_understood  # Its wording could not be read
string UNSUPPORTED=unsupported        # The memory cannot tell

std_msgs/Header header           # The map frame, and the time of the reply
string question                  # As it was asked
string status                    # One of the constants above
string answer                    # Short, such as "yes", "3" or "on the desk"; empty if there is none
string sentence                  # What a robot would say, whatever the status
int64[] objects                  # The ids of the objects that it rests on
geometry_msgs/Point[] positions  # Their centres, in metres
float64 confidence               # From 0 to 1
string engine                    # The engine that answered
int64 as_of                      # The last snapshot processed; 0 before the first
int64[] targets                  # Those of the objects that the answer is about: where to go
int64[] landmarks                # The rest, which only say where the targets are
string conversation              # As in the request
