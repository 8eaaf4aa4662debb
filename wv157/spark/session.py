"""Starting Spark: as spark-submit configured it, or else in our own JVM with its noise in a log."""

import atexit
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pyspark
from pyspark import SparkConf, SparkContext

from wv157.errors import ConfigError
from wv157.machine import machine_cores, machine_memory
from wv157.spark.allocation import let_idle_executors_leave
from wv157.spark.class_archive import ClassArchive

TASK_ATTEMPTS = 4
_DEFAULTS = {
    "spark.log.level": "WARN",
    "spark.ui.showConsoleProgress": "false",
    # A second copy of a task would break the limits on connections, and train a language twice.
    "spark.speculation": "false",
}
# New memory must be zeroed, so a worker keeps one heap, in huge pages, for Arrow, NumPy and the kernels.
_WORKER_ENVIRONMENT = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}

_archive: ClassArchive | None = None
"""That of the JVM that we launched."""


@cache
def log_path() -> Path | None:
    """Where the JVM that we launch writes. None under spark-submit, which has launched its own."""
    if "PYSPARK_GATEWAY_PORT" in os.environ:
        return None
    descriptor, name = tempfile.mkstemp(prefix="wv157-spark-", suffix=".log")
    os.close(descriptor)
    path = Path(name)
    atexit.register(path.unlink, missing_ok=True)
    return path


def kept_log() -> Path | None:
    """The log, for a message that names it. It then outlives the process."""
    if path := log_path():
        atexit.unregister(path.unlink)
    return path


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Ctrl-C takes effect after the block, since a half-started JVM would never exit.

    This also undoes PySpark's handler, which writes to the very connection that it has interrupted.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def _is_not_py4j(record: logging.LogRecord) -> bool:
    """Py4J logs Ctrl-C and a lost JVM with tracebacks. We say both in one line."""
    return "py4j" not in Path(record.pathname).parts


def forget_context(context: SparkContext) -> None:
    """After its JVM has died, so that the next run in this process starts another."""
    if context._accumulatorServer:
        context._accumulatorServer.shutdown()
    SparkContext._active_spark_context = SparkContext._gateway = SparkContext._jvm = None


@_interrupt_put_off()
def start_context(master: str | None) -> SparkContext:
    for name in ("", "py4j.clientserver"):
        logging.getLogger(name).addFilter(_is_not_py4j)
    log = log_path()
    if log is not None:
        _launch_jvm(master, log)
    SparkContext._ensure_initialized()
    conf = SparkConf().setAppName("wv157")
    for key, value in _DEFAULTS.items():
        conf.setIfMissing(key, value)
    chosen = master or conf.get("spark.master", "local[*]")
    if local := re.fullmatch(r"local(?:\[(\*|\d+)\])?", chosen):
        # Plain local[N] gives a task one attempt, so a worker killed for memory would end the run.
        chosen = f"local[{local[1] or 1},{TASK_ATTEMPTS}]"
    if chosen.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        conf.setIfMissing("spark.ui.enabled", "false")
        conf.setIfMissing("spark.driver.host", "127.0.0.1")
        if Path(pyspark.__file__).is_file():  # Not when spark-submit gave us PySpark as an archive.
            conf.setIfMissing("spark.python.daemon.module", "wv157.spark.daemon")
    try:
        let_idle_executors_leave(conf.setMaster(chosen))
        context = SparkContext(conf=conf)
    except Exception as error:
        cause = getattr(error, "java_exception", error)
        raise ConfigError(f"Spark could not start with master {chosen}: {cause}".splitlines()[0]) from None
    # Not as spark.executorEnv, which would reach the executors' Java too.
    context.environment = _WORKER_ENVIRONMENT | context.environment
    return context


def stop_context(context: SparkContext, ended_well: bool) -> None:
    if _archive and ended_well:
        _archive.make(context)
    # PySpark would wait for this server's next look at the clock, which takes up to a second.
    server = context._accumulatorServer
    context._accumulatorServer = None  # type: ignore[assignment]
    try:
        context.stop()
    finally:
        if server:
            threading.Thread(target=server.shutdown, daemon=True).start()


def _quoted(option: str) -> str:
    """As Spark's launcher splits its options."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", option) + '"'


def _launch_jvm(master: str | None, log: Path) -> None:
    global _archive
    if SparkContext._gateway:
        return
    home = os.environ.get("JAVA_HOME")
    if home and not Path(home, "bin/java").exists():
        raise ConfigError(f"JAVA_HOME is {home}, which has no bin/java: set it to a Java 17, or unset it")
    if not (java := f"{home}/bin/java" if home else shutil.which("java")):
        raise ConfigError("Spark needs Java 17: install it (apt-get install openjdk-17-jre-headless)")
    conf = SparkConf(loadDefaults=False)
    if "SPARK_DRIVER_MEMORY" not in os.environ:
        # In local mode this heap carries every core's tasks and their results.
        megabytes = max(1024, min(256 * machine_cores(), machine_memory() // 4 >> 20))
        conf.set("spark.driver.memory", f"{megabytes}m")
    if (master or "local").startswith("local"):
        # This JVM only moves bytes: its optimising compiler would take more from the workers than it saves.
        _archive = ClassArchive(Path(java).absolute())
        options = ["-XX:TieredStopAtLevel=1", *_archive.java_options()]
        conf.set("spark.driver.defaultJavaOptions", " ".join(map(_quoted, options)))
    try:
        with _stderr_to(log):
            SparkContext._ensure_initialized(conf=conf)
    except RuntimeError:
        raise ConfigError(
            f"Java did not start: check that it is Java 17, and SPARK_DRIVER_MEMORY if set (see {kept_log()})"
        ) from None


@contextmanager
def _stderr_to(log: Path) -> Iterator[None]:
    """PySpark has no setting for the JVM's standard error, which it inherits from us."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with log.open("ab") as file:
            os.dup2(file.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
