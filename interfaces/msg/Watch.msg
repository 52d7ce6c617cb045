# A standing request for alerts.

int64 id         # Never used twice
string rule      # As the user worded it
string sentence  # As it was understood
