"""A line profiler. Importing it starts a recording if LINEPROF is on."""

import sys

from . import _native
from ._native import Profile, __version__, pause, resume, running
from ._native import snapshot, start, stop, wrap

__all__ = ["Profile", "__version__", "pause", "resume", "running",
           "snapshot", "start", "stop", "wrap"]

# Under `python3 -m lineprof`, __main__ starts it once it knows the script.
if not (sys.argv[:1] == ["-m"]
        and sys.orig_argv[-len(sys.argv)] in ("lineprof", "-mlineprof")):
    _native.follow_environment()
