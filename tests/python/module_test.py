"""The functions of the module, and life beside other tracers."""

import json
import sys
import unittest

from support import Case, Profile


class Module(Case):
    def printed_profile(self, text, **variables):
        self.write(text)
        return Profile(json.loads(self.python("app.py", **variables).stdout))

    def test_it_starts_and_stops_at_any_depth_and_again(self):
        profile = self.printed_profile("""
            import lineprof
            def deep(n, action):
                return deep(n - 1, action) if n else action()
            for _ in range(2):
                deep(5, lineprof.start)
                len("between")
                profile = deep(2, lineprof.stop)
            print(profile.json())
        """)
        self.assertEqual(profile.function("deep")["calls"], 3)
        self.assertEqual(profile.callees(6), {"len": 1})
        self.assertEqual(profile.hits()[3], 3)

    def test_pause_snapshot_and_save(self):
        self.write("""
            import lineprof, pathlib
            def work(count):
                for _ in range(count):
                    pass
            lineprof.start(clock="cpu", max_depth=50, quiet=True)
            work(1); lineprof.pause(); work(10); lineprof.resume(); work(100)
            lineprof.snapshot().save(pathlib.Path("early"))
            work(1000)
            print(lineprof.stop().listing(all=True, include=["app.py"]))
        """)
        self.assertRegex(self.python("app.py").stdout, r"\n +4 +1,101 .*pass")
        self.assertEqual(self.load("early").hits()[4], 101)

    def test_only_wrapped_functions_are_recorded_under_wrapped(self):
        self.write("""
            import lineprof
            def helper():
                return 1
            @lineprof.wrap
            def chosen():
                helper(); yield
                helper(); raise KeyError
            helper()
            try:
                for _ in chosen(): helper()
            except KeyError:
                helper()
        """)
        self.python("app.py", LINEPROF="wrapped")
        hits = self.load().hits()
        self.assertEqual({line: hits[line] for line in hits if hits[line]},
                         {3: 2, 6: 1, 7: 1})

    def test_chosen_code_is_exact_however_long_the_rest_runs(self):
        profile = self.profile("""
            import lineprof
            def spin(count):
                for _ in range(count): abs(1)
            @lineprof.wrap
            def chosen():
                spin(2)
            def block():
                spin(9000)
                with lineprof.region():
                    spin(4)
            for count in 9000, 10, 9000:
                spin(count); chosen(); block()
        """, "--wrapped")
        self.assertEqual(profile.reached(), {3: 3 * (3 + 5), 6: 3, 9: 3, 10: 3})
        self.assertEqual(profile.callees(3), {"abs": 3 * (2 + 4)})

    def test_the_hooks_rest_outside_chosen_code(self):
        self.write("""
            import lineprof, sys
            switches = []
            sys.addaudithook(
                lambda name, _: name == "sys.settrace" and switches.append(1))
            def hooked():
                if sys.version_info < (3, 12):
                    return len(switches) % 2 == 1
                events = sys.monitoring.get_events(4)
                return bool(events & sys.monitoring.events.LINE)
            print(hooked(), lineprof.wrap(lambda: hooked())(), end=" ")
            for _ in range(9000): (lambda: 0)()
            print(hooked())
        """)
        self.assertEqual(self.python("app.py", LINEPROF="wrapped").stdout,
                         "False True False\n")

    def test_a_block_records_itself(self):
        profile = self.printed_profile("""
            import lineprof
            with lineprof.record(clock="cpu") as recording:
                for _ in range(3): pass
            assert not lineprof.running()
            print(recording.profile.json())
        """)
        self.assertEqual(profile.reached(), {2: 1, 3: 4})
        self.assertEqual(profile.fields["clock"], "cpu")

    def test_a_block_is_a_region_of_a_running_recording(self):
        profile = self.profile("""
            import lineprof
            with lineprof.record() as recording:
                len("inside")
            assert lineprof.running() and "inside" in recording.profile.json()
        """, "--wrapped")
        self.assertEqual(profile.reached(), {2: 1, 3: 1})

    def test_mistakes_say_what_to_do(self):
        for mistake, advice in [
            ("lineprof.stop()", "call start first"),
            ("lineprof.start(); lineprof.start()", "stop it first"),
            ("lineprof.start(colour=1)", "unknown option 'colour'"),
            ("lineprof.start('hook')", "takes exactly 0 arguments"),
            ("lineprof.start(out=None)", "expected str"),
            ("lineprof.start(); lineprof.stop().listing(top=0)", "from 1"),
            ("lineprof.wrap(len)", "written in Python"),
            ("lineprof.span(1)", "must be str"),
        ]:
            with self.subTest(mistake):
                code = "import lineprof, sys; " + mistake
                self.assertIn(advice, self.python("-c", code, status=1).stderr)

    def test_saving_and_restoring_the_hooks_loses_nothing(self):
        profile = self.profile("""
            import sys
            def restore():
                sys.settrace(sys.gettrace()); sys.setprofile(sys.getprofile())
                len("inside")
            for _ in range(3):
                restore()
        """)
        self.assertFalse(profile.fields["incomplete"])
        self.assertEqual(profile.hits(), {1: 1, 2: 1, 3: 3, 4: 3, 5: 4, 6: 3})
        self.assertEqual(profile.callees(6), {"restore": 3})
        self.assertEqual(profile.callees(4), {"len": 3})

    @unittest.skipIf(sys.version_info < (3, 12), "it has no sys.monitoring")
    def test_other_tools_run_beside_it(self):
        profile = self.profile("""
            import cProfile, sys
            def work():
                for _ in range(3): pass
            sys.settrace(lambda *_: None); work(); sys.settrace(None)
            cProfile.Profile().runcall(work)
        """)
        self.assertEqual(profile.hits()[3], 8)
        self.assertFalse(profile.fields["incomplete"])

    @unittest.skipIf(sys.version_info >= (3, 12), "the hooks are not shared")
    def test_another_tracer_wins_and_the_report_says_so(self):
        for hook in "settrace", "setprofile":
            with self.subTest(hook):
                profile = self.profile(f"""
                    import sys, time
                    seen = []
                    def hidden(): time.sleep(0.1)
                    sys.{hook}(lambda frame, *_: seen.append(frame.f_code))
                    hidden()
                    sys.{hook}(None)
                    assert hidden.__code__ in seen; len("after")
                """)
                self.assertTrue(profile.fields["incomplete"])
                self.assertEqual(profile.callees(7), {"len": 1})
                row = profile.function("(hidden by another hook)")
                self.assertGreater(row["self_ns"], 90e6)

    def test_another_thread_may_stop_the_recording(self):
        self.write("""
            import lineprof, sys, threading
            lineprof.start()
            stopper = threading.Thread(target=lineprof.stop)
            stopper.start(); stopper.join()
            print(lineprof.running())
            lineprof.start(); lineprof.stop()
        """)
        self.assertEqual(self.python("app.py").stdout, "False\n")
