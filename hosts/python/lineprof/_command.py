"""Becomes a fresh Python that records, or the command that reads profiles.

Python itself then runs the program, which so sees what it would unprofiled.
"""

import argparse
import contextlib
import getopt
import itertools
import os
import shutil
import sys
from typing import NoReturn

from . import _native

PACKAGE = os.path.dirname(os.path.abspath(__file__))
OTHER_COMMANDS = ("report", "merge", "diff", "top", "exec", "attach", "help",
                  "--version")
PYTHON_LETTERS = "bBdEiIOPqRsSuvxW:X:c:m:"


def make_parser(name: str) -> tuple[argparse.ArgumentParser, dict[str, bool]]:
    """Also says of each flag whether it takes a value."""
    parser = argparse.ArgumentParser(
        prog=name, argument_default=argparse.SUPPRESS, allow_abbrev=False,
        usage="%(prog)s [run] [options] [--] [PYTHON-OPTIONS]\n"
              "       (SCRIPT | -m MODULE | -c CODE | -) [ARGUMENTS...]",
        description="Run a Python program and save its profile.",
        epilog=f"'{name} report FILE' shows a profile, and '{name} help' "
               "lists the other commands.")
    takes_value = {"-h": False}
    for option in map(_native.describe_option, itertools.count()):
        if option is None:
            break
        word, letter, argument, text = option
        flags = ["-" + chr(letter)] if letter else []
        flags.append("--" + word.replace("_", "-"))
        takes_value.update(dict.fromkeys(flags, argument is not None))
        if argument:
            parser.add_argument(*flags, action="append", metavar=argument,
                                help=text)
        else:
            parser.add_argument(*flags, action="append_const", const="true",
                                help=text)
    return parser, takes_value


def split(words: list[str],
          takes_value: dict[str, bool]) -> tuple[list[str], list[str]]:
    """Our flags, and then Python's command line."""
    count = 0
    while count < len(words) and words[count] != "--" and (
            words[count][:2] in (*takes_value, "--")):
        count += 1 + takes_value.get(words[count], False)
    rest = words[count:]
    # Python needs it too only for a script whose name looks like a flag.
    if rest[:1] == ["--"] and not any(
            word[:1] == "-" and os.path.exists(word) for word in rest[1:2]):
        del rest[0]
    return words[:count], rest


def parse(words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Python's own flags, which end at -c or -m, and else the operands."""
    for count in range(1, len(words)):
        with contextlib.suppress(getopt.GetoptError):
            flags, _ = getopt.getopt(words[:count], PYTHON_LETTERS)
            if flags and flags[-1][0] in ("-c", "-m"):
                return flags, []
    return getopt.getopt(words, PYTHON_LETTERS)


def find_program(words: list[str]) -> str:
    """Checks Python's command line, and returns the name for the profile."""
    flags, operands = parse(words)
    for flag, value in flags:
        if flag in ("-E", "-I", "-S"):
            raise getopt.GetoptError(
                f"a recording cannot start under Python's {flag}; leave it "
                "out, or call lineprof.start in the program")
        if flag in ("-c", "-m"):
            return value if flag == "-m" else "python"
    if not operands:
        raise getopt.GetoptError("give the script to run")
    script = operands[0]
    if script != "-" and not os.path.exists(script):
        found = shutil.which(script)
        if found is None:
            raise getopt.GetoptError(
                f"cannot find the script {script!r}; give its path")
        words[-len(operands)] = found
    name = os.path.basename(os.path.abspath(script))
    return "python" if script == "-" else name


def export(options: dict[str, list[str]]) -> None:
    """Through the environment, so that child processes get them too."""
    for name in "out", "listing":
        if name in options and options[name][-1] not in ("", "-"):
            options[name] = [os.path.join(os.getcwd(), options[name][-1])]
    os.environ["LINEPROF"] = ",".join(
        f"{name}={value}".replace("\\", "\\\\").replace(",", "\\,")
        for name, values in options.items() for value in values)
    os.environ["LINEPROF_ROOT"] = str(os.getpid())
    folders = [os.path.join(PACKAGE, "_startup"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def restore_locale() -> None:
    """This Python has replaced the C locale, and the next must find it too."""
    if (sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8"
            and "LC_ALL" not in os.environ):
        os.environ["LC_CTYPE"] = "C"


def become_other_command(words: list[str]) -> NoReturn:
    """It is inside a wheel's package, and in bin/ of a prefix."""
    import signal
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    path = os.path.join(PACKAGE, "bin/lineprof")
    if not os.path.exists(path):
        path = os.path.join(PACKAGE, "../../../../bin/lineprof")
    os.execv(path, ["lineprof", *words])


def main(name: str, interpreter_flags: list[str]) -> NoReturn:
    words = sys.argv[1:]
    # `python3 -m lineprof report` runs a script of that name if there is one.
    if words and (name == "lineprof" or not os.path.isfile(words[0])):
        if words[0] in OTHER_COMMANDS:
            become_other_command(words)
        words = words[words[0] == "run":]
    parser, takes_value = make_parser(name)
    own, command = split(words, takes_value)
    options = vars(parser.parse_args(own))
    command = interpreter_flags + command
    try:
        options.setdefault("out", [find_program(command) + ".lineprof"])
    except getopt.GetoptError as error:
        parser.error(error.msg)
    export(options)
    restore_locale()
    os.execv(sys.executable, [sys.executable, *command])
