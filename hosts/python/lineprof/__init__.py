"""A line profiler. Importing it starts a recording if LINEPROF is on."""

import os
import sys

_is_command = sys.argv[:1] == ["-m"] and getattr(
    sys, "orig_argv", ["lineprof"] * len(sys.argv)
)[-len(sys.argv)].endswith("lineprof")


def _explain_absence() -> str:
    import sysconfig
    name = "{} {}.{}".format(sys.implementation.name, *sys.version_info)
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        name = "free-threaded " + name
    if name in ("cpython 3.11", "cpython 3.12", "cpython 3.13", "cpython 3.14"):
        return (f"lineprof: this copy was not built for {name}; install it "
                "with that Python's pip")
    return (f"lineprof: {name} is not supported; use CPython 3.11 to 3.14, "
            "with the GIL")


try:
    from ._native import Profile, Span, __version__, pause, record, region
    from ._native import resume, running, snapshot, span, start, stop, wrap
    from ._native import follow_environment as _follow_environment
except ModuleNotFoundError:
    if _is_command:
        print(_explain_absence(), file=sys.stderr)
        sys.exit(2)
    raise ImportError(_explain_absence()) from None

__all__ = ["Profile", "Span", "__version__", "pause", "record", "region",
           "resume", "running", "snapshot", "span", "start", "stop", "wrap"]


def load_ipython_extension(shell: object) -> None:
    """`%load_ext lineprof` adds the cell magic `%%lineprof`."""
    from ._magic import register
    register(shell)


if not _is_command:
    _follow_environment(False)
    if running():
        # The core has set it too, but children may get a copy of os.environ.
        os.environ.setdefault("LINEPROF_ROOT", str(os.getpid()))
