"""The command's views, on a profile from a VM that it knows nothing of."""

import gzip
import json

from support import Case

PROGRAM = """
    def squares(count):
        for index in range(count):
            yield index * index
    total = sum(squares({count}))
"""


class Views(Case):
    def setUp(self):
        super().setUp()
        self.profile(PROGRAM.format(count=20000))

    def view(self, name):
        return self.lineprof("report", "--format", name, "app.py.lineprof")

    def test_each_view_shows_the_program(self):
        for name, pattern in {
            "listing": r"3 +20,000 .* yield index \* index",
            "functions": r"\n +1 .* squares",
            "tree": r"(?s)<module>.* sum.* squares",
            "html": r"yield index \* index",
            "callgrind": r"fn=\(\d+\) squares",
            "folded": r"<module>[^;]*;sum;squares[^;]* \d+\n",
            "lcov": r"DA:2,20001\nDA:3,20000\n",
            "dprof": r"(?s)#fOrTyTwO.*squares",
        }.items():
            with self.subTest(name):
                self.assertRegex(self.view(name), pattern)

    def test_the_binary_and_json_exports_name_its_functions(self):
        frames = json.loads(self.view("speedscope"))["shared"]["frames"]
        self.assertTrue(any("squares" in frame["name"] for frame in frames))
        self.lineprof("report", "-f", "pprof", "-o", "out", "app.py.lineprof")
        packed = (self.directory / "out").read_bytes()
        self.assertIn(b"squares", gzip.decompress(packed))

    def test_runs_add_up(self):
        self.python("-m", "lineprof", "-o", "again", "app.py",
                    PYTHONHASHSEED="1")
        self.lineprof("merge", "-o", "both", "app.py.lineprof", "again")
        both = self.load("both")
        self.assertEqual(both.hits()[3], 40000)
        self.assertEqual(both.function("squares")["calls"], 2)

    def test_diff_follows_a_line_that_moved(self):
        self.write("    # A comment." + PROGRAM.format(count=30000))
        self.python("-m", "lineprof", "-o", "new", "app.py")
        text = self.lineprof("diff", "--fail-above", "10", "app.py.lineprof",
                             "new", status=1)
        self.assertRegex(text, r"\+10,000 .* yield index \* index")
