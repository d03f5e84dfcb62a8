"""usage: python.py WORKLOAD plain|lineprof|wrapped|line_profiler

Prints the CPU seconds that a workload spent, and those that were reported. The
mix adds those of each phase: as reported under lineprof, and else as spent.
"""

import difflib
import json
import re
import sys
import time


def loop():
    total = 0
    for index in range(1_000_000):
        if index % 3:
            total += index
    return total


def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def recursion():
    return fib(28)


def words(count):
    for index in range(count):
        yield str(index * 7919 % 1000)


def generators():
    counts = {}
    for word in words(250_000):
        key = word.zfill(4).upper()
        counts[key] = counts.get(key, 0) + 1
    return counts


def library():
    old = list(words(5000))
    new = [word if index % 9 else "new" for index, word in enumerate(old)]
    list(difflib.unified_diff(old, new))


def sorting():
    items = list(range(1000)) * 20
    for _ in range(40):
        sorted(items, reverse=True)


def matching():
    text = "the quick brown fox " * 5000
    for _ in range(8):
        re.findall(r"\b\w+n\b", text)


PHASES = loop, recursion, generators, library, sorting, matching


def mix():
    for phase in PHASES:
        started = time.process_time()
        phase()
        seconds[phase.__name__] = time.process_time() - started


def under_lineprof(work):
    # The benchmark makes it share a processor.
    lineprof.start(clock="cpu", wrapped=tool == "wrapped")
    lineprof.wrap(lambda: None)()
    timed(work)
    fields = json.loads(lineprof.stop().json())
    seconds["reported"] = (fields["elapsed_ns"] - fields["overhead_ns"]) / 1e9
    for row in fields["functions"]:
        if row["name"] in seconds:
            seconds[row["name"]] = row["total_ns"] / 1e9


def under_line_profiler(work):
    profiler = line_profiler.LineProfiler()
    # It times only the functions that it is given.
    for scope in globals(), vars(difflib), vars(difflib.SequenceMatcher):
        for value in list(scope.values()):
            if isinstance(value, type(fib)):
                profiler.add_function(value)
    profiler.runcall(timed, work)


def timed(work):
    started = time.process_time()
    work()
    seconds["spent"] = time.process_time() - started


name, tool = sys.argv[1:]
seconds = {}
if tool == "line_profiler":
    import line_profiler
    under_line_profiler(globals()[name])
elif tool == "plain":
    timed(globals()[name])
else:
    import lineprof
    under_lineprof(globals()[name])
for label, value in seconds.items():
    print(label, value)
