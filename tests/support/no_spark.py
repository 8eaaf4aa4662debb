"""Whole runs without Java, for the tests that need hundreds of them."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce

from wv157.spark.in_process import InProcess


class NoSpark(InProcess):
    def shuffle(self, title, items, first, merge, hops):
        results = [pair for task, item in enumerate(items) for pair in first(task, item)]
        for tasks, step in hops:
            by_key = defaultdict(list)
            for key, value in results:
                by_key[key].append(value)
            merged = [(key, reduce(merge, values)) for key, values in by_key.items()]
            results = [
                result
                for task in range(tasks)
                for result in step(task, [pair for pair in merged if pair[0][0] == task])
            ]
        return results

    def run_task(self, title, function, cores=None):
        return function()

    @contextmanager
    def job_threads(self, count):
        with ThreadPoolExecutor(count) as pool:
            yield pool
