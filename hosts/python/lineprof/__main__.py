"""python3 -m lineprof: runs a script and saves its profile."""

import argparse
import builtins
import itertools
import os
import sys
import types

from . import _native


def make_parser() -> argparse.ArgumentParser:
    """The flags are the core's options, as those of `lineprof run` are."""
    parser = argparse.ArgumentParser(
        prog="python3 -m lineprof", argument_default=argparse.SUPPRESS,
        usage="%(prog)s [options] SCRIPT [ARGUMENTS...]",
        description="Run a script and save its profile.", allow_abbrev=False)
    for option in map(_native.describe_option, itertools.count()):
        if option is None:
            break
        name, letter, argument, text = option
        flags = ["-" + chr(letter)] if letter else []
        flags.append("--" + name.replace("_", "-"))
        if argument:
            parser.add_argument(*flags, metavar=argument, help=text)
        else:
            parser.add_argument(*flags, action="store_const", const="true",
                                help=text)
    parser.add_argument("command", nargs=argparse.REMAINDER,
                        help=argparse.SUPPRESS)
    return parser


def export(options: dict[str, str]) -> None:
    """Through the environment, so that child processes get them too."""
    words = [f"{name}={value}".replace("\\", "\\\\").replace(",", "\\,")
             for name, value in options.items()]
    os.environ["LINEPROF"] = ",".join(["1", *words])
    os.environ.pop("LINEPROF_ROOT", None)


def main() -> None:
    parser = make_parser()
    options = vars(parser.parse_args())
    sys.argv = options.pop("command")
    if not sys.argv or not os.path.isfile(sys.argv[0]):
        parser.error(f"cannot find the script {sys.argv[0]!r}; give its path"
                     if sys.argv else "give the script to run")
    export(options)
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    script = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(script).update(__builtins__=builtins, __annotations__={})
    try:
        succeeded = _native.run(os.fsencode(os.path.abspath(sys.argv[0])))
    except (OSError, RuntimeError) as error:
        parser.exit(2, f"{error}\n")
    raise SystemExit(0 if succeeded else 1)


main()
