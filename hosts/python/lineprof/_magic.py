"""The cell magic for IPython."""

import argparse
import shlex
import types
from typing import Any

from . import _native


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="%%lineprof", allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
        description="Run the cell, and show its lines' hits and times.")
    parser.add_argument("-o", "--out", metavar="FILE", help="save the profile")
    parser.add_argument("--clock", metavar="wall|cpu")
    parser.add_argument("--top", metavar="COUNT", help="of the hottest lines")
    parser.add_argument("--all", action="store_true", help="show every line")
    for name in "include", "exclude":
        parser.add_argument("--" + name, action="append", metavar="PATTERN")
    parser.add_argument("-f", "--function", metavar="NAME",
                        help="show only this function")
    return parser


def register(shell: Any) -> None:
    def lineprof(line: str, cell: str) -> None:
        """Run the cell and show its profile. --help lists the options."""
        try:
            settings = vars(make_parser().parse_args(shlex.split(line)))
        except SystemExit:
            return
        options = {name: settings.pop(name)
                   for name in ("out", "clock") if name in settings}
        text = shell.transform_cell(cell)
        name = shell.compile.cache(text, shell.execution_count)
        code = shell.compile(text, name, "exec")
        # Wrapped, it leaves the shell's own frames and threads out.
        _native.wrap(types.FunctionType(code, {}))
        _native.start(wrapped=True, **options)
        try:
            exec(code, shell.user_global_ns, shell.user_ns)
        finally:
            print(_native.stop().listing(**settings), end="")

    shell.register_magic_function(lineprof, "cell")
