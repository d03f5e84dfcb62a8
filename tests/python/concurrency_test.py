"""Threads, tasks, child processes, and the spans that run in them."""

from support import Case

THREADS = """
    import sys, threading, time
    sys.setswitchinterval(1e-4)
    def spin():
        for _ in range(20000):
            pass
    def nap(seconds):
        time.sleep(seconds)
    threads = [threading.Thread(target=spin) for _ in range(4)]
    threads += [threading.Thread(target=nap, args=[0.3]) for _ in range(2)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
"""

REQUESTS = """
    import asyncio, lineprof, time
    async def slow():
        with lineprof.span("slow"):
            await asyncio.sleep(0.01)
            time.sleep(0.1)
    async def patient():
        with lineprof.span("patient"):
            await asyncio.sleep(0.2)
    async def main():
        await asyncio.gather(patient(), slow(), slow())
    asyncio.run(main())
"""


def spans_of(profile):
    return {span["name"]: span for span in profile.fields["spans"]}


def lines_of(span):
    return {line["line"]: line["excess_ns"]
            for line in span["slowest"][0]["lines"]
            if line["path"].endswith("/app.py")}


class Threads(Case):
    def test_each_thread_has_its_hits_and_its_own_time(self):
        profile = self.profile(THREADS)
        self.assertEqual([profile.hits()[line] for line in (4, 5, 7)],
                         [80004, 80000, 2])
        self.assertGreater(profile.seconds(7), 0.58)
        self.assertEqual(profile.callees(10), {"Thread.start": 6})
        self.assertFalse(profile.fields["incomplete"])

    def test_the_cpu_clock_is_each_threads_own(self):
        profile = self.profile("""
            import hashlib, threading, time
            def digest():
                started = time.thread_time()
                hashlib.pbkdf2_hmac("sha256", b"a", b"b", 300000)
                print(time.thread_time() - started, file=open("took", "w"))
            thread = threading.Thread(target=digest)
            thread.start()
            while thread.is_alive(): time.sleep(0.01)
        """, "--clock=cpu")
        took = float((self.directory / "took").read_text())
        self.assertAlmostEqual(profile.seconds(4) / took, 1, delta=0.2)
        self.assertLess(profile.seconds(8), took / 2)

    def test_a_span_runs_on_while_another_thread_has_the_lock(self):
        for clock in "wall", "cpu":
            with self.subTest(clock):
                spans = spans_of(self.profile("""
                    import hashlib, threading, time
                    def digest():
                        hashlib.pbkdf2_hmac("sha256", b"a", b"b", 300000)
                    def nap():
                        while thread.is_alive(): time.sleep(0.001)
                    thread = threading.Thread(target=digest)
                    thread.start()
                    nap()
                """, "--span=digest", "--span=nap", "--clock", clock))
                (digest,) = spans["digest"]["slowest"]
                (nap,) = spans["nap"]["slowest"]
                listed = self.load().function("digest")["total_ns"]
                self.assertLess(digest["suspended_ns"], listed / 20)
                self.assertLess(nap["suspended_ns"], listed / 20)
                self.assertAlmostEqual(digest["running_ns"] / listed, 1,
                                       delta=0.3)
                longest = max(digest["lines"], key=lambda line: line["time_ns"])
                self.assertEqual((longest["line"], longest["suspended"]),
                                 (3, False))
                self.assertEqual(nap["duration_ns"] < listed / 2,
                                 clock == "cpu")

    def test_a_thread_that_ran_before_the_start_and_outlives_it(self):
        self.write("""
            import lineprof, threading, time
            go, done = threading.Event(), threading.Event()
            def work():
                go.wait()
                for _ in range(5): pass
                done.set(); time.sleep(99)
            threading.Thread(target=work, daemon=True).start()
            lineprof.start(out="app.py.lineprof")
            go.set(); done.wait(); time.sleep(0.2)
        """)
        self.python("app.py")
        profile = self.load()
        self.assertEqual(profile.hits()[5], 6)
        self.assertGreater(profile.seconds(6), 0.1)

    def test_only_the_thread_in_chosen_code_is_recorded(self):
        profile = self.profile("""
            import lineprof, threading
            def spin():
                for _ in range(5000): pass
            @lineprof.wrap
            def chosen():
                other = threading.Thread(target=spin)
                other.start(); other.join(); spin()
            thread = threading.Thread(target=chosen)
            thread.start(); spin(); thread.join()
        """, "--wrapped")
        self.assertEqual(profile.reached(), {3: 5001, 6: 1, 7: 1})


class Tasks(Case):
    def test_interleaved_requests_keep_their_own_lines(self):
        spans = spans_of(self.profile(REQUESTS))
        self.assertEqual([spans[name]["count"] for name in ("slow", "patient")],
                         [2, 1])
        self.assertGreater(spans["patient"]["max_ns"], 0.19e9)
        self.assertNotIn(5, lines_of(spans["patient"]))

    def test_a_slow_request_is_explained_by_its_own_line(self):
        profile = self.profile("""
            import asyncio, time
            async def handle(blocks, waits):
                time.sleep(blocks)
                await asyncio.sleep(waits)
            async def main():
                for _ in range(9): await handle(0, 0)
                await asyncio.gather(handle(0, 0.6), handle(0.1, 0))
            asyncio.run(main())
        """, "--span", "handle")
        span = spans_of(profile)["handle"]
        self.assertEqual(span["count"], 11)
        self.assertGreater(lines_of(span)[4], 0.55e9)
        self.assertLess(lines_of(span).get(3, 0), 0.05e9)

    def test_a_region_follows_its_task(self):
        profile = self.profile("""
            import asyncio, lineprof
            def spin():
                for _ in range(5000): pass
            async def task(chosen):
                with lineprof.region() if chosen else memoryview(b""):
                    await asyncio.sleep(0)
                    spin()
                spin()
            async def main():
                await asyncio.gather(task(False), task(True), task(False))
            asyncio.run(main())
        """, "--wrapped")
        self.assertEqual(profile.reached(), {3: 5001, 5: 1, 6: 1, 7: 1})

    def test_spans_end_as_their_blocks_do(self):
        profile = self.profile("""
            import asyncio, contextlib, lineprof
            @contextlib.asynccontextmanager
            async def request():
                with lineprof.span("cancelled"): yield
            async def handle():
                async with request(): await asyncio.sleep(9)
            with contextlib.suppress(TimeoutError):
                asyncio.run(asyncio.wait_for(handle(), 0.05))
            span = lineprof.span("twice"); span.finish(); span.finish()
            lineprof.span("dropped")
        """)
        counts = {name: span["count"]
                  for name, span in spans_of(profile).items()}
        self.assertEqual(counts, {"cancelled": 1, "twice": 1, "dropped": 0})


class Children(Case):
    def test_workers_save_files_that_add_up(self):
        self.write("""
            import lineprof, multiprocessing, sys
            @lineprof.wrap
            def work(count):
                for _ in range(count):
                    pass
            if __name__ == "__main__":
                work(1)
                context = multiprocessing.get_context(sys.argv[1])
                worker = context.Process(target=work, args=[10])
                worker.start(); worker.join()
                with context.Pool(1) as pool:
                    pool.map(work, [100, 1000])
        """)
        for method, flag in [("fork", "-q"), ("fork", "--wrapped"),
                             ("spawn", "-q"), ("forkserver", "-q")]:
            with self.subTest(method=method, flag=flag):
                self.python("-m", "lineprof", flag, "app.py", method)
                files = list(self.directory.glob("app.py.lineprof*"))
                self.assertEqual(self.load(*files).hits()[5], 1111)
                for file in files:
                    file.unlink()

    def test_a_child_with_a_copy_of_the_environment_has_its_own_file(self):
        self.profile("""
            import os, subprocess, sys
            if not sys.argv[1:]:
                subprocess.run([sys.executable, __file__, "1"], env=os.environ)
        """)
        files = self.directory.glob("app.py.lineprof*")
        self.assertEqual(self.load(*files).hits(), {1: 2, 2: 2, 3: 1})

    def test_what_a_child_writes_to_a_pipe_is_its_own(self):
        self.write("""
            import subprocess, sys
            print(subprocess.check_output([sys.executable, "-c", "print(1)"],
                                          stderr=subprocess.STDOUT))
        """)
        result = self.python("-m", "lineprof", "app.py")
        self.assertEqual(result.stdout, "b'1\\n'\n")
        self.assertEqual(len(list(self.directory.glob("app.py.lineprof*"))), 2)

    def test_the_timer_thread_causes_no_warning_about_a_fork(self):
        self.write("import os\nos.fork() and os.wait()")
        self.assertEqual(self.python("-m", "lineprof", "-q", "app.py").stderr,
                         "")
