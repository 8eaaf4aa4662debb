"""What goes wrong in a task, or in Spark itself, as one of our errors."""

import errno
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import RDD

from wv157.errors import StorageError, Wv157Error
from wv157.spark.session import kept_log

_RESUME = "the same command goes on from what is done"
_FULL_DISK = (
    f"Spark's scratch disk is full: free some space, or set SPARK_LOCAL_DIRS to a larger disk; {_RESUME}"
)


class Failure(NamedTuple):
    """A task returns its error. Raised, it would reach the driver only as text, after four tries."""

    error: Exception


def attempt(function: Callable[..., Iterable[Any]], *arguments: Any) -> Iterator[Any]:
    """In a task: what the function yields, and then a `Failure` if it raises."""
    try:
        yield from function(*arguments)
    except Exception as error:
        yield _failure(error)


def _failure(error: Exception) -> Failure:
    if isinstance(error, Wv157Error):
        return Failure(error)
    if isinstance(error, MemoryError):
        advice = "lower shard_megabytes or --max-vocab, or run fewer tasks at once (--master 'local[1]')"
        return Failure(Wv157Error(f"a task ran out of memory: {advice}"))
    if isinstance(error, OSError) and error.errno:
        cause = f"{error.filename or 'a temporary file'}: {error.strerror}"
        return Failure(StorageError(_FULL_DISK if error.errno == errno.ENOSPC else f"{cause}; {_RESUME}"))
    traceback.print_exception(error)
    # As text, since another library's exception may not survive pickling.
    return Failure(RuntimeError(" ".join(f"{type(error).__name__}: {error}".split())))


def collect(title: str, rdd: RDD) -> list[Any]:
    """On the driver: run the job, and raise the first task's failure, or a fault that no task could catch."""
    try:
        results = rdd.collect()
    except Py4JJavaError as error:
        text = str(error)
        if "cancelled job group" in text:  # By Cluster.job_threads, which raises the real cause.
            raise
        if "No space left on device" in text or "Disk quota exceeded" in text:
            raise StorageError(f"{title} failed: {_FULL_DISK}") from None
        if "OutOfMemoryError" in text:
            cause = (
                "Spark's Java process ran out of memory: raise SPARK_DRIVER_MEMORY or the executors' memory"
            )
        elif "worker exited unexpectedly" in text:
            cause = "its worker was killed each time, perhaps for lack of memory"
        else:
            causes = re.findall(r"^(?:Caused by: )?[\w.$]+(?:Error|Exception): .*$", text, re.MULTILINE)
            cause = causes[-1] if causes else text.splitlines()[0]
        raise Wv157Error(f"{title} failed: {cause} (see {_log()}); {_RESUME}") from None
    for result in results:
        if isinstance(result, Failure):
            if isinstance(result.error, Wv157Error):
                raise result.error
            raise Wv157Error(f"{title} failed: {result.error} (see {_log()}); please report this")
    return results


def is_lost_connection(error: BaseException | None) -> bool:
    return isinstance(error, ConnectionError | Py4JError) and not isinstance(error, Py4JJavaError)


def hides_interrupt(error: BaseException | None) -> bool:
    """On Ctrl-C, Py4J closes every thread's connection, and may fail on one that is in use."""
    if not isinstance(error, Exception) or isinstance(error, Wv157Error):
        return False
    return isinstance(error.__context__, KeyboardInterrupt) or hides_interrupt(error.__context__)


def lost_java() -> Wv157Error:
    return Wv157Error(
        f"Spark's Java process ended, perhaps killed for lack of memory (see {_log()}); {_RESUME}"
    )


def _log() -> object:
    return kept_log() or "the Spark log"
