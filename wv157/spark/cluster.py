"""Running tasks on Spark, with progress, and with a task's error handed back as it was raised."""

import re
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from py4j.protocol import Py4JError
from pyspark import RDD, SparkContext
from pyspark.resource import ResourceProfile, ResourceProfileBuilder, TaskResourceRequests

from wv157.progress import Progress
from wv157.spark import failures
from wv157.spark.session import forget_context, start_context, stop_context
from wv157.spark.shipping import Shipped, ship

Item = TypeVar("Item")
Result = TypeVar("Result")
Value = TypeVar("Value", covariant=True)
POLL_SECONDS = 0.5


class Shared(Protocol[Value]):
    """A value that is sent to each worker once, and not with every task."""

    @property
    def value(self) -> Value: ...


class Cluster:
    """Starts Spark when the first job needs it, so that a run with nothing to do starts no JVM."""

    def __init__(self, master: str | None, progress: Progress) -> None:
        self._master = master
        self._progress = progress
        # A caller's own context, as in a notebook, is used as it is and left running.
        self._borrowed = SparkContext._active_spark_context
        self._context = self._borrowed
        self._profiles: dict[int, ResourceProfile] = {}
        self._profiles_lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        interrupted = failures.hides_interrupt(error)
        if self._context is not None and failures.is_lost_connection(error) and not interrupted:
            forget_context(self._context)
            raise failures.lost_java() from None
        if self._context is not None and self._context is not self._borrowed:
            try:
                stop_context(self._context, ended_well=error is None)
            except (ConnectionError, Py4JError):
                forget_context(self._context)
        if interrupted:
            raise KeyboardInterrupt from None

    @property
    def context(self) -> SparkContext:
        if self._context is None:
            self._context = start_context(self._master)
        return self._context

    @property
    def master(self) -> str:
        return self.context.master or ""

    @property
    def is_local(self) -> bool:
        return bool(re.fullmatch(r"local(\[.*\])?", self.master))

    @property
    def cores(self) -> int:
        return self.context.defaultParallelism

    def ship(self, path: Path, digest: str) -> Shipped:
        """`digest` identifies the file's content."""
        return Shipped(path.resolve()) if self.is_local else ship(self.context, path, digest)

    def share(self, value: Item) -> Shared[Item]:
        return self.context.broadcast(value)

    def map(
        self,
        title: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        at_once: int | None = None,
    ) -> list[Result]:
        """Apply `function` to each item in a task, with at most `at_once` running in the whole cluster."""
        if not items:
            return []
        if at_once is None:
            return self._collect(title, self._spread(items, function))
        self._progress(title, 0, len(items), "tasks")
        with self.job_threads(at_once) as pool:
            jobs = [pool.submit(self.run_task, title, partial(function, item)) for item in items]
            for done, job in enumerate(as_completed(jobs), 1):
                job.result()
                self._progress(title, done, len(items), "tasks")
        return [job.result() for job in jobs]

    def total(
        self,
        title: str,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        add: Callable[[Result, Result], Result],
    ) -> Result:
        """The sum of what `map` would give. A last task adds it up, so the driver gets only that."""
        results = self._spread(items, function).map(lambda result: (0, result))
        return self._collect(title, results.reduceByKey(partial(_added, add), 1).values())[0]

    def run_task(self, title: str, function: Callable[[], Result], cores: int = 1) -> Result:
        """Run one task as a job of its own, which asks Spark for `cores`. Threads may call this at once."""
        self.context.setJobDescription(title)
        rdd = self._spread([None], lambda _: function())
        return failures.collect(title, rdd.withResources(self._profile(cores)) if cores > 1 else rdd)[0]

    @contextmanager
    def job_threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """Threads that submit jobs. An error or Ctrl-C ends the waiting jobs and the running ones."""
        context = self.context
        group = uuid.uuid4().hex
        with ThreadPoolExecutor(count, initializer=context.setJobGroup, initargs=(group, "wv157")) as pool:
            try:
                yield pool
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                context.cancelJobGroup(group)
                raise

    def _profile(self, cores: int) -> ResourceProfile:
        """Tasks of the same size share one, and so its executors: Spark tells profiles apart by id."""
        with self._profiles_lock:
            if cores not in self._profiles:
                needs = TaskResourceRequests().cpus(cores)
                self._profiles[cores] = ResourceProfileBuilder().require(needs).build
            return self._profiles[cores]

    def _spread(self, items: Sequence[Item], function: Callable[[Item], Any]) -> RDD:
        """One task for each item."""
        rdd = self.context.parallelize(items, len(items))
        return rdd.flatMap(partial(failures.attempt, lambda item: [function(item)]))

    def _collect(self, title: str, rdd: RDD) -> list[Any]:
        group = uuid.uuid4().hex
        self.context.setJobGroup(group, title)
        with watching(lambda: self._show_tasks(title, group)):
            return failures.collect(title, rdd)

    def _show_tasks(self, title: str, group: str) -> None:
        with suppress(ConnectionError, Py4JError):  # If Java is gone, the job says so.
            tracker = self.context.statusTracker()
            jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)))
            stages = [stage for job in jobs for stage in map(tracker.getStageInfo, job.stageIds) if stage]
            if stages:
                done = sum(stage.numCompletedTasks for stage in stages)
                self._progress(title, done, sum(stage.numTasks for stage in stages), "tasks")


def _added(add: Callable[[Any, Any], Any], *results: Any) -> Any:
    return next((one for one in results if isinstance(one, failures.Failure)), None) or add(*results)


@contextmanager
def watching(look: Callable[[], None], seconds: float = POLL_SECONDS) -> Iterator[None]:
    """Call `look` now and then while the block runs, and once more when it has."""
    finished = threading.Event()

    def keep_looking() -> None:
        while not finished.wait(seconds):
            look()

    watcher = threading.Thread(target=keep_looking, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    look()
