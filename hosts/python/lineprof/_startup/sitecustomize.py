"""Starts the recording in a Python that the command has started, or a child.

The command puts this folder first on PYTHONPATH. It leaves sys.path again, and
then the module that it has hidden is imported.
"""

import os
import sys

FOLDER = os.path.dirname(__file__)


def read_archive(texts: "dict[str, bytes]", path: str) -> None:
    import zipimport
    try:
        importer = zipimport.zipimporter(os.path.join(os.getcwd(), path))
    except (ImportError, OSError):
        return
    archive = importer.archive
    for name in vars(zipimport)["_zip_directory_cache"][archive]:
        if name.endswith(".py"):
            texts[os.path.join(archive, name)] = importer.get_data(name)


def start() -> None:
    options = os.environ.pop("LINEPROF")
    sys.path.insert(0, os.path.dirname(os.path.dirname(FOLDER)))
    try:
        from lineprof import _native
    finally:
        del sys.path[0]
        os.environ["LINEPROF"] = options
    if sys.argv[0] == "-c":
        command = sys.orig_argv[-len(sys.argv)].removeprefix("-c")
        # It outlives the program, and runs none of its code.
        if command.startswith("from multiprocessing.resource_tracker import"):
            return
        _native.texts["<string>"] = os.fsencode(command)
    elif os.path.isfile(sys.argv[0]) and not sys.argv[0].endswith(".py"):
        read_archive(_native.texts, sys.argv[0])
    if not _native.running():
        _native.follow_environment(True)


def report(failure: Exception) -> None:
    """A child goes on, and adds nothing to a pipe that its parent may read."""
    import stat
    is_root = os.environ.get("LINEPROF_ROOT") == str(os.getpid())
    if is_root or sys.stderr and not stat.S_ISFIFO(os.fstat(2).st_mode):
        print(failure, file=sys.stderr, flush=True)
    if is_root:
        os._exit(2)


def import_hidden_module() -> None:
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
try:
    if "LINEPROF" in os.environ:
        start()
except (ImportError, RuntimeError) as failure:
    report(failure)
import_hidden_module()
