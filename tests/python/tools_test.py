"""Under IPython and pytest."""

import importlib.util
import unittest

from support import Case


class Tools(Case):
    @unittest.skipUnless(importlib.util.find_spec("IPython"), "needs IPython")
    def test_a_cell_shows_its_listing_with_the_cells_that_it_calls(self):
        self.write(r"""
            from IPython.core.interactiveshell import InteractiveShell
            shell = InteractiveShell.instance()
            for cell in [
                "%load_ext lineprof",
                "def square(x):\n    return x * x",
                "%%lineprof --all -o cell\nfor n in range(7):\n  m = square(n)",
                "%%lineprof\nm += 1",
                "print('m is', m)",
            ]:
                shell.run_cell(cell, store_history=True).raise_error()
        """)
        output = self.python("app.py").stdout
        self.assertRegex(output, r"\n +1 +8 .*for n in range\(7\):")
        self.assertRegex(output, r"\n +2 +7 .*return x \* x")
        self.assertRegex(output, r"(?s)m \+= 1.*m is 37")
        self.assertEqual(self.load("cell").function("square")["calls"], 7)

    @unittest.skipUnless(importlib.util.find_spec("pytest"), "needs pytest")
    def test_pytest_keeps_its_status(self):
        self.write("""
            def test_sum():
                for number in range(5):
                    assert number < 4
        """)
        result = self.python("-m", "lineprof", "-m", "pytest", "-q", "app.py",
                             status=1)
        self.assertIn("1 failed", result.stdout)
        self.assertIn("saved pytest.lineprof", result.stderr)
        self.assertEqual(self.load("pytest.lineprof").hits()[2], 5)
