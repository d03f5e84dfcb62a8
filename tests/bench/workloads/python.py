"""usage: python.py WORKLOAD plain|lineprof|line_profiler

Prints the CPU seconds that a workload took, and those that were reported.
"""

import difflib
import json
import sys
import time


def loop():
    total = 0
    for index in range(3_000_000):
        if index % 3:
            total += index
    return total


def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def recursion():
    return fib(30)


def words(count):
    for index in range(count):
        yield str(index * 7919 % 1000)


def generators():
    counts = {}
    for word in words(700_000):
        key = word.zfill(4).upper()
        counts[key] = counts.get(key, 0) + 1
    return counts


def library():
    old = list(words(5000))
    new = [word if index % 9 else "new" for index, word in enumerate(old)]
    for _ in range(8):
        list(difflib.unified_diff(old, new))


def under_lineprof(work):
    import lineprof
    lineprof.start(clock="cpu")  # the benchmark makes it share a processor
    work()
    return lineprof.stop()


def under_line_profiler(work):
    profiler = line_profiler.LineProfiler()
    # It times only the functions that it is given.
    for scope in globals(), vars(difflib), vars(difflib.SequenceMatcher):
        for value in list(scope.values()):
            if isinstance(value, type(fib)):
                profiler.add_function(value)
    profiler.runcall(work)


name, tool = sys.argv[1:]
if tool == "line_profiler":
    import line_profiler
run = {"plain": lambda work: work() and None, "lineprof": under_lineprof,
       "line_profiler": under_line_profiler}[tool]
started = time.process_time()
profile = run(globals()[name])
print(time.process_time() - started)
if profile:
    fields = json.loads(profile.json())
    print((fields["elapsed_ns"] - fields["overhead_ns"]) / 1e9)
