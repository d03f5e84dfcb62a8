"""Greenlets, which Python itself knows nothing of."""

import importlib.util
import unittest

from support import Case


@unittest.skipUnless(importlib.util.find_spec("greenlet"), "needs greenlet")
class Greenlets(Case):
    def test_each_has_its_hits_its_callees_and_its_time(self):
        profile = self.profile("""
            import greenlet, time
            def ping():
                for _ in range(100):
                    second.switch()
                    len("ping")
                time.sleep(0.1)
            def pong(depth):
                if depth: return pong(depth - 1)
                while True:
                    first.switch()
                    abs(1)
            first = greenlet.greenlet(ping)
            second = greenlet.greenlet(lambda: pong(600))
            first.switch()
            second.throw()
        """)
        hits = profile.hits()
        self.assertEqual([hits[line] for line in (3, 4, 5, 6, 8, 10, 11)],
                         [101, 100, 100, 1, 601, 100, 99])
        self.assertEqual(profile.callees(5), {"len": 100})
        self.assertEqual(profile.callees(11), {"abs": 99})
        self.assertGreater(profile.seconds(6), 0.09)
        self.assertLess(profile.seconds(10), profile.seconds(6) / 2)

    def test_they_run_in_threads_and_have_their_own_spans(self):
        profile = self.profile("""
            import greenlet, lineprof, sys, threading
            sys.setswitchinterval(1e-5)
            def request():
                for _ in range(500):
                    with lineprof.span("request"):
                        greenlet.getcurrent().parent.switch()
            def hub():
                waiting = [greenlet.greenlet(request) for _ in range(3)]
                while waiting := [one for one in waiting if not one.dead]:
                    for one in waiting: one.switch()
            threads = [threading.Thread(target=hub) for _ in range(3)]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
        """)
        self.assertEqual(profile.hits()[6], 4500)
        self.assertEqual(profile.fields["spans"][0]["count"], 4500)
