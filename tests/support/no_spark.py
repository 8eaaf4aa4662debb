"""Whole runs without Java, for the tests that need hundreds of them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from wv157.spark.in_process import InProcess


class NoSpark(InProcess):
    def run_task(self, title, function, cores=1):
        return function()

    @contextmanager
    def job_threads(self, count):
        with ThreadPoolExecutor(count) as pool:
            yield pool
