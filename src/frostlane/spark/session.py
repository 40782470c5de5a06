"""Starting Spark for a command. A program that has its own session needs none of this."""

import os
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from frostlane.errors import InputError

_LOOPBACK = "127.0.0.1"


@contextmanager
def connect(master: str, settings: dict[str, str] | None = None) -> Iterator[SparkSession]:
    """A session on `master`. A master that starts with "local" listens on loopback only, and runs this Python."""
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(java_home, "bin") if java_home else None):
        raise InputError("Spark needs Java 17 or later, and none was found. Install it, or set JAVA_HOME.")
    chosen = {"spark.log.level": "ERROR", "spark.ui.showConsoleProgress": str(sys.stderr.isatty()).lower()}
    if master.startswith("local"):
        # Spark reads these two from the environment only.
        os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        chosen |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK, "spark.ui.enabled": "false"}
    builder = SparkSession.builder.master(master).appName("Frostlane").config(map={**chosen, **(settings or {})})
    with warnings.catch_warnings():
        # Batches stay in Arrow, so PySpark's doubts about newer pandas do not apply.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        try:
            session = builder.getOrCreate()
        except (PySparkException, Py4JError) as error:
            raise InputError(f"Spark (which needs Java 17+) did not start on {master!r}: {cause_of(error)}") from error
        with session:
            yield session


def cause_of(error: Exception) -> str:
    """A Spark error without its Java stack."""
    return str(getattr(error, "java_exception", error)).splitlines()[0]
