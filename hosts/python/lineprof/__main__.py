"""python3 -m lineprof"""

import sys

from . import _command


def interpreter_flags() -> list[str]:
    """What came before -m, which may be joined to a flag or to the name."""
    *flags, last = sys.orig_argv[1:len(sys.orig_argv) - len(sys.argv) + 1]
    if last == "lineprof":
        last = flags.pop()
    last = last.removesuffix("lineprof").removesuffix("m")
    return flags if last == "-" else [*flags, last]


_command.main("python3 -m lineprof", interpreter_flags())
