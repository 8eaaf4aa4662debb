"""Training by the stock fastText library, in a process that can be watched and stopped."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from wv157.errors import TrainingError

SAFE_THREADS = 11
"""fastText 0.9.3 has each thread initialise a tenth of the input matrix, rounded down, and leaves the rest
as it found the memory. Eleven threads cover it all."""


def run_stock(
    method: Literal["train_supervised", "train_unsupervised"],
    options: Mapping[str, Any],
    model: Path,
    cores: int,
    report: Callable[[float], None],
    diverged: TrainingError,
) -> None:
    """Save the trained model at `model`. `report` gets the share that is done; a NaN raises `diverged`."""
    arguments = json.dumps({**options, "thread": max(cores, SAFE_THREADS), "verbose": 2})
    worker = Path(__file__).with_name("worker.py")
    command = [sys.executable, "-P", str(worker), method, arguments, str(model), str(cores)]
    last_line = ""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            for line in child.stderr or ():
                last_line = line.strip() or last_line
                if done := re.match(r"Progress: *([\d.]+)%", line):
                    report(float(done[1]) / 100)
            child.wait()
        finally:
            child.kill()
    if "Encountered NaN" in last_line:
        raise diverged
    if child.returncode:
        raise TrainingError(f"stock fastText failed with exit code {child.returncode}: {last_line}")
