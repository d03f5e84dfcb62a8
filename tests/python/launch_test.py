"""The ways in from outside, and every way that a program ends."""

import signal

from support import Case

ENDINGS = {
    "pass": 0,
    "sys.exit(3)": 3,
    "sys.exit('a message')": 1,
    "(lambda: 1 / 0)()": 1,
    "os._exit(4)": 4,
    "os.kill(os.getpid(), signal.SIGINT); time.sleep(9)": -signal.SIGINT,
    "os.kill(os.getpid(), signal.SIGTERM); time.sleep(9)": -signal.SIGTERM,
}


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

    def test_forked_workers_save_files_that_add_up(self):
        self.profile("""
            import multiprocessing
            def work(count):
                for _ in range(count):
                    pass
            work(1)
            for count in 10, 100:
                worker = multiprocessing.Process(target=work, args=[count])
                worker.start(); worker.join()
        """)
        files = list(self.directory.glob("app.py.lineprof*"))
        self.assertEqual(len(files), 3)
        self.assertEqual(self.load(*files).hits()[4], 111)

    def test_a_report_says_that_other_threads_are_missing(self):
        profile = self.profile("""
            import threading
            threading.Thread(target=lambda: 0).start()
        """)
        self.assertTrue(profile.fields["incomplete"])
        self.assertIn("other threads", " ".join(profile.fields["notes"]))
