"""The `lineprof` command that pip installs, and Python's part of the other.

It is outside the package, because importing that would obey LINEPROF.
"""

import os
import sys


def main() -> None:
    os.environ.pop("LINEPROF", None)
    try:
        from lineprof import _command
    except ImportError as error:
        absent = (f"lineprof: it is not installed for {sys.executable}; "
                  "install it with that Python's pip")
        is_absent = isinstance(error, ModuleNotFoundError)
        print(absent if is_absent else error, file=sys.stderr)
        sys.exit(2)
    _command.main("lineprof", sys.orig_argv[1:-len(sys.argv)])


if __name__ == "__main__":
    # In a prefix's share/lineprof. A copy that pip installed comes first.
    libraries = os.path.abspath(os.path.join(__file__, "../../../lib"))
    version = "python{}.{}".format(*sys.version_info)
    sys.path.append(os.path.join(libraries, version, "site-packages"))
    main()
