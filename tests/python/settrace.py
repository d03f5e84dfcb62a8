"""The reference: runs app.py under sys.settrace and prints its line events."""

import collections
import json
import os
import sys

counts = collections.defaultdict(collections.Counter)


def trace(frame, event, argument):
    if event == "line":
        counts[frame.f_code.co_filename][frame.f_lineno] += 1
    return trace


path = os.path.abspath("app.py")
with open(path) as file:
    code = compile(file.read(), path, "exec")
sys.settrace(trace)
exec(code, {"__name__": "__main__"})
sys.settrace(None)
print(json.dumps(counts))
