"""The ways in from outside, and every way that a program ends."""

import signal
import sys
import zipapp

from support import COMMAND, SITE, Case

ENDINGS = {
    "pass": 0,
    "sys.exit(3)": 3,
    "sys.exit('a message')": 1,
    "(lambda: 1 / 0)()": 1,
    "os._exit(4)": 4,
    "os.kill(os.getpid(), signal.SIGINT); time.sleep(9)": -signal.SIGINT,
    "os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)": -signal.SIGTERM,
}

WITNESS = """
    import sys, traceback
    print(sys.argv, sys.path, sys.flags, __name__, sorted(globals()))
    traceback.print_stack()
    for _ in range(3): pass
    raise KeyError(sys.argv[1:])
"""


class Launch(Case):
    def test_every_ending_is_unchanged_and_gives_a_profile(self):
        for ending, status in ENDINGS.items():
            with self.subTest(ending):
                self.write(f"import os, signal, sys, time\n{ending}\n")
                plain = self.python("app.py", status=status)
                result = self.python("-m", "lineprof", "-q", "app.py",
                                     status=status)
                self.assertEqual(result.stderr, plain.stderr)
                self.assertEqual(self.load().hits()[1], 1)
                (self.directory / "app.py.lineprof").unlink()

    def test_the_script_sees_what_it_would_unprofiled(self):
        self.write("""
            import sys
            print(sys.argv, sys.path[0], input(), __name__, __file__,
                  sorted(globals()), sys.modules["__main__"].sys is sys)
        """)
        words = "app.py", "-q", "--out", "a b"
        plain = self.python(*words, stdin="typed")
        result = self.python("-m", "lineprof", *words, stdin="typed")
        self.assertEqual(result.stdout, plain.stdout)
        self.assertIn("saved app.py.lineprof", result.stderr)
        self.assertNotIn("main", [row["name"]
                                  for row in self.load().fields["functions"]])

    def test_flags_are_the_options(self):
        self.write("pass")
        self.python("-m", "lineprof", "-o", "a,b", "--clock=cpu", "app.py")
        self.assertEqual(self.load("a,b").fields["clock"], "cpu")

    def test_what_cannot_be_done_is_refused_before_the_script_runs(self):
        self.write("print('ran')")
        for words, advice in [
            (["--engine", "sample", "app.py"], "use engine=hook"),
            (["--memory", "app.py"], "leave the option 'memory' out"),
            (["--qui", "app.py"], "unrecognized arguments: --qui"),
            (["--clock", "moon", "app.py"], "wall|cpu"),
            (["-o", "app.py", "app.py"], "would replace the input"),
            (["-o", "no/where", "app.py"], "no/where"),
            (["missing.py"], "cannot find the script 'missing.py'"),
            (["-I", "app.py"], "cannot start under Python's -I"),
            ([], "give the script to run"),
        ]:
            with self.subTest(words):
                result = self.python("-m", "lineprof", *words, status=2)
                self.assertIn(advice, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_importing_follows_the_variable(self):
        self.write("""
            import lineprof
            for _ in range(3):
                print(lineprof.running())
        """)
        self.assertEqual(self.python("app.py", LINEPROF="Off").stdout,
                         "False\n" * 3)
        self.assertFalse((self.directory / "app.py.lineprof").exists())
        self.assertEqual(self.python("app.py", LINEPROF="1").stdout,
                         "True\n" * 3)
        self.assertEqual(self.load().hits(), {1: 0, 2: 4, 3: 3})

    def test_it_runs_whatever_python_runs(self):
        self.write(WITNESS, "app/__main__.py")
        self.write(WITNESS, "-odd.py")
        zipapp.create_archive(self.directory / "app", self.directory / "a.pyz")
        text = (self.directory / "-odd.py").read_text()
        own = sys.executable, "-m", "lineprof"
        for launcher, words, saved in [
            (own, ["-m", "app", "-q", "--", "-c"], "app"),
            ((*own, "--"), ["-Omapp", "-o"], "app"),
            (own, ["-c", text, "-m"], "python"),
            (own, ["-X", "dev", "app/", "1"], "app"),
            (own, ["--", "-odd.py"], "-odd.py"),
            (own, ["a.pyz"], "a.pyz"),
            ((COMMAND, "run"), ["app/__main__.py", "-o"], "__main__.py"),
            ((COMMAND, "run"), ["-m", "app", "-q"], "app"),
            ((COMMAND, "run"), ["app"], "app"),
            ((COMMAND, "run", "--"), ["-u", "-X", "dev", "app"], "app"),
        ]:
            with self.subTest(launcher=launcher[-1], words=words[0]):
                plain = self.program("python3", *words, status=1)
                if launcher[-1] == "--":
                    launcher = *launcher[:-1], "-q", "--"
                else:
                    launcher += ("-q",)
                result = self.program(*launcher, *words, status=1)
                self.assertEqual(result.stdout, plain.stdout)
                self.assertEqual(result.stderr, plain.stderr)
                path = self.directory / (saved + ".lineprof")
                hits = [line["hits"] for file in self.load(path).fields["files"]
                        for line in file["lines"]
                        if line.get("text", "").endswith("range(3): pass")]
                self.assertEqual(hits, [4])
                path.unlink()

    def test_flags_before_the_module_and_a_sitecustomize_still_hold(self):
        self.write("print('customised')", "own/sitecustomize.py")
        self.write("print(__debug__)")
        result = self.python("-Om", "lineprof", "app.py",
                             PYTHONPATH=f"{SITE}:own")
        self.assertEqual(result.stdout.split()[-2:], ["customised", "False"])

    def test_a_syntax_error_keeps_the_earlier_profile(self):
        self.profile("pass")
        self.write("pass pass")
        self.python("-m", "lineprof", "app.py", status=1)
        self.assertEqual(self.load().lines()[1]["text"], "pass")

    def test_closed_streams_are_left_alone(self):
        self.write("""
            import signal, time
            signal.signal(signal.SIGPIPE, signal.SIG_DFL); time.sleep(1)
            data = open("data", "w")
            while True: print("y" * 999)
        """)
        result = self.program("bash", "-c", """
            python3 -m lineprof app.py 2>&- | head -c 1
            echo " ${PIPESTATUS[0]}" """)
        self.assertEqual(result.stdout, f"y {128 + signal.SIGPIPE}\n")
        self.assertEqual((self.directory / "data").read_text(), "")
        self.assertEqual(self.load().hits()[3], 1)

    def test_a_python_with_no_host_is_told_so(self):
        self.write((SITE / "lineprof/__init__.py").read_text(),
                   "lineprof/__init__.py")
        result = self.python("-m", "lineprof", "app.py", status=2)
        self.assertRegex(result.stderr, r"\Alineprof: .* not built for .*\n\Z")
        for change, name in [
            ("sys.version_info = 3, 10", "cpython 3.10"),
            ("sysconfig.get_config_vars()['Py_GIL_DISABLED'] = 1", "threaded"),
        ]:
            code = f"import sys, sysconfig; {change}; import lineprof"
            self.assertRegex(self.python("-c", code, status=1).stderr,
                             f"ImportError: .*{name}.* is not supported")
