"""Runs Python programs in a scratch directory, and reads their profiles."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import textwrap
import unittest

BUILD = pathlib.Path(os.environ["TEST_BUILD_DIR"])
COMMAND = BUILD / "bin/lineprof"
SITE = BUILD / "lib/python{}.{}/site-packages".format(*sys.version_info)


class Profile:
    def __init__(self, fields):
        self.fields = fields

    def lines(self, name="app.py"):
        (file,) = [file for file in self.fields["files"]
                   if file["path"].endswith("/" + name)]
        return {line["line"]: line for line in file["lines"]}

    def hits(self, name="app.py"):
        return {number: line["hits"]
                for number, line in self.lines(name).items()}

    def reached(self, name="app.py"):
        return {line: hits for line, hits in self.hits(name).items() if hits}

    def seconds(self, line, figure="total_ns"):
        return self.lines()[line][figure] / 1e9

    def callees(self, line):
        return {callee["name"]: callee["calls"]
                for callee in self.lines()[line]["callees"]}

    def function(self, name):
        (row,) = [row for row in self.fields["functions"]
                  if row["name"] == name]
        return row


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = pathlib.Path(scratch.name).resolve()

    def write(self, text, name="app.py"):
        (self.directory / name).parent.mkdir(exist_ok=True)
        (self.directory / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def python(self, *words, **settings):
        return self.program(sys.executable, *words, **settings)

    def program(self, *words, status=0, stdin="", **variables):
        # Python itself leaks at its exit, by design.
        environment = {
            "PYTHONPATH": SITE,
            "PATH": os.path.dirname(sys.executable) + ":/usr/bin:/bin",
            "HOME": self.directory, "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            "LD_PRELOAD": os.environ["TEST_PRELOAD"],
            "ASAN_OPTIONS": "detect_leaks=0", **variables}
        return self.execute(words, status, env=environment, input=stdin)

    def lineprof(self, *words, status=0):
        return self.execute([COMMAND, *words], status).stdout

    def execute(self, words, status, **settings):
        result = subprocess.run(words, cwd=self.directory, text=True,
                                capture_output=True, timeout=400, **settings)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def load(self, *names):
        text = self.lineprof("report", "--format", "json",
                             *(names or ["app.py.lineprof"]))
        profile = Profile(json.loads(text))
        fields = profile.fields
        self.assertEqual(sum(row["self_ns"] for row in fields["functions"]),
                         fields["elapsed_ns"] - fields["overhead_ns"])
        return profile

    def profile(self, text, *flags):
        self.write(text)
        self.python("-m", "lineprof", "-q", *flags, "app.py")
        return self.load()
