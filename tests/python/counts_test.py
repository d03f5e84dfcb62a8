"""Hits, calls and where time goes."""

import json
import os

from support import Case

EVERYTHING = """
    import argparse, ast, asyncio, contextlib, difflib, fractions, functools
    import inspect, pprint, textwrap, tomllib

    def numbers(limit):
        try:
            for index in range(limit):
                yield index
        except KeyError:
            yield -1
        finally:
            done = True

    def chained():
        yield from numbers(3)
        return (yield 7)

    @contextlib.contextmanager
    def quiet():
        try:
            yield
        except ZeroDivisionError:
            pass

    def fail(depth):
        return 1 // depth + fail(depth - 1)

    def forever():
        forever()

    class Point:
        def __init__(self, x): self.x = x
        def __lt__(self, other): return self.x < other.x
        def __del__(self): self.x = None
        @property
        def double(self):
            return (self.x
                    * 2)

    async def task(count):
        for _ in range(count):
            await asyncio.sleep(0)

    async def both():
        await asyncio.gather(task(2), task(3))

    list(chained())
    thrown = numbers(5); next(thrown); thrown.throw(KeyError); thrown.close()
    numbers(1).close()
    with quiet():
        fail(4)
    [point.double for point in sorted(Point(x * 7 % 5) for x in range(5))]
    functools.reduce(lambda a, b: a + b, range(4)); (lambda: 0)()
    match [1, 2]:
        case [a]: pass
        case [a, b] if a < b: pass
    try:
        raise ExceptionGroup("both", [KeyError(), ValueError()])
    except* KeyError:
        pass
    except* ValueError:
        pass
    n = 3
    while n: n -= 1
    asyncio.run(both())
    words = textwrap.wrap("the quick brown fox jumps over a dog " * 9, 17)
    list(difflib.ndiff(words, [word.replace("o", "0") for word in words]))
    pprint.pformat(tomllib.loads(inspect.cleandoc('''
        name = "a\\\\tb"
        [table]
        items = [1, 2.5, {when = 2020-01-01}]''')), width=20)
    ast.unparse(ast.parse(inspect.getsource(textwrap)))
    argparse.ArgumentParser(description="x " * 99).format_help()
    sum(fractions.Fraction(1, n) for n in range(1, 20))
"""


class Counts(Case):
    def test_hits_are_the_line_events_of_settrace(self):
        profile = self.profile(EVERYTHING)
        reference = os.path.abspath("settrace.py")
        counted = json.loads(self.python(reference).stdout)
        for name in ("app.py", "difflib.py", "asyncio/tasks.py", "argparse.py",
                     "fractions.py", "pprint.py", "tomllib/_parser.py",
                     "ast.py", "inspect.py"):
            (expected,) = [lines for path, lines in counted.items()
                           if path.endswith("/" + name)]
            found = {str(line): hits
                     for line, hits in profile.hits(name).items() if hits}
            self.assertEqual(found, expected, name)
        self.assertFalse(profile.fields["incomplete"])

    def test_code_that_never_ran_has_zero_hits(self):
        profile = self.profile("""
            def unused():
                'No code here.'

                return 1
        """)
        self.assertEqual(profile.hits(), {1: 1, 4: 0})

    def test_a_generator_is_called_once_and_earns_nothing_asleep(self):
        profile = self.profile("""
            import time
            def slow():
                for _ in range(3):
                    time.sleep(0.03)
                    yield
            for _ in slow():
                time.sleep(0.1)
        """)
        lines = profile.lines()
        self.assertEqual(profile.function("slow")["calls"], 1)
        self.assertGreater(lines[6]["total_ns"], 80e6)
        self.assertGreater(lines[7]["total_ns"], 280e6)
        self.assertLess(lines[5]["total_ns"], 50e6)
        self.assertLessEqual(profile.function("slow")["total_ns"],
                             lines[6]["total_ns"])

    def test_recursion_counts_each_moment_once(self):
        profile = self.profile("""
            def fib(n):
                return n if n < 2 else fib(n - 1) + fib(n - 2)
            fib(15)
        """)
        fib = profile.function("fib")
        # fib(n) makes 2 F(n + 1) - 1 calls, and F(16) is 987.
        self.assertEqual((fib["calls"], fib["recursive_calls"]), (1973, 1972))
        self.assertEqual(fib["total_ns"], fib["self_ns"])

    def test_an_exception_leaves_its_frames(self):
        profile = self.profile("""
            def down(n):
                return down(n - 1) if n else sorted([1, 2], key=lambda x: 1 / 0)
            for _ in range(3):
                try:
                    down(5)
                except ZeroDivisionError:
                    len("after")
        """)
        self.assertEqual(profile.callees(5), {"down": 3})
        self.assertEqual(profile.callees(7), {"len": 3})
        self.assertEqual(profile.callees(2), {"down": 15, "sorted": 3})

    def test_a_recursion_error_is_survived(self):
        profile = self.profile("""
            def forever():
                forever()
            try:
                forever()
            except RecursionError:
                len("after")
        """)
        self.assertEqual(profile.callees(6), {"len": 1})
        calls = profile.function("forever")["calls"]
        self.assertEqual(profile.hits()[2], calls)

    def test_signal_handlers_count_while_the_costs_are_measured_again(self):
        profile = self.profile("""
            import signal
            seen = []
            def handle(*_):
                seen.append(1)
            signal.signal(signal.SIGALRM, handle)
            signal.setitimer(signal.ITIMER_REAL, 2e-4, 2e-4)
            for _ in range(1000000):
                pass
            signal.setitimer(signal.ITIMER_REAL, 0)
            open("seen", "w").write(str(len(seen)))
        """)
        seen = int((self.directory / "seen").read_text())
        self.assertEqual((profile.hits()[4], profile.hits()[8]),
                         (seen, 1000000))

    def test_c_functions_have_their_own_names(self):
        profile = self.profile("""
            import math
            class Stack(list): pass
            Stack().append(1); [].append(2)
            math.sqrt(2); dict.fromkeys("a"); "a".join(*["b"])
        """)
        self.assertEqual(profile.callees(3), {"list.append": 2})
        self.assertEqual(profile.callees(4), {
            "math.sqrt": 1, "dict.fromkeys": 1, "str.join": 1})

    def test_two_lambdas_on_a_line_stay_apart(self):
        profile = self.profile("""
            one, other = lambda: 1, lambda: 2
            one(); other(); other()
        """)
        calls = [row["calls"] for row in profile.fields["functions"]
                 if row["name"] == "<lambda>"]
        self.assertEqual(sorted(calls), [1, 2])

    def test_a_file_keeps_the_text_that_ran(self):
        profile = self.profile("""
            import pathlib, runpy
            for text in "first = 1", "second = 22":
                pathlib.Path("part.py").write_text(text)
                runpy.run_path("part.py")
        """)
        texts = [file["lines"][0]["text"] for file in profile.fields["files"]
                 if file["path"].endswith("/part.py")]
        self.assertEqual(sorted(texts), ["first = 1", "second = 22"])

    def test_a_file_as_windows_saves_it_counts_the_same(self):
        (self.directory / "app.py").write_bytes(
            b"\xef\xbb\xbffor _ in 'ab':\r\n\r\n\tx = '\xc3\xa9'")
        self.python("-m", "lineprof", "app.py")
        lines = self.load().lines()
        self.assertEqual((lines[3]["hits"], lines[3]["text"]), (2, "\tx = 'é'"))
