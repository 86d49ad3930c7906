"""The SparkSession of a command: started when first needed, and quiet unless asked."""

import argparse
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.pipeline.stages import Stages

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}


class Runtime:
    """Stops on exit the session that it started, and leaves one that was already running."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._started_here = False
        self.session: SparkSession | None = None

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *error: object) -> None:
        if self.session and self._started_here:
            self.session.stop()

    @property
    def spark(self) -> "SparkSession":
        from pyspark.sql import SparkSession

        self.session = self.session or SparkSession.getActiveSession()
        if self.session is None:
            with Stages().stage("start", "Starting Spark"):
                self.session, self._started_here = _start(self._args), True
        return self.session


def _start(args: argparse.Namespace) -> "SparkSession":
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    if not all("=" in pair for pair in args.spark_conf):
        raise InputError("--spark-conf takes KEY=VALUE.")
    given = dict(pair.split("=", 1) for pair in args.spark_conf)
    if args.master:
        given["spark.master"] = args.master
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        _require_java()
        with nullcontext() if args.verbose else _standard_error_hidden():
            SparkContext._ensure_initialized(conf=SparkConf(loadDefaults=False).setAll(list(given.items())))
    else:
        SparkContext._ensure_initialized()
    # Only now does the configuration hold what spark-submit and spark-defaults.conf say.
    conf = SparkConf().setAll(list(given.items()))
    defaults = {"spark.ui.showConsoleProgress": "false"}
    if (conf.get("spark.master") or "local").startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults |= _LOCAL_DEFAULTS
    if not args.verbose:
        defaults["spark.log.level"] = "OFF"
        for name in ("py4j", "DataFrameQueryContextLogger", "SQLQueryContextLogger"):
            logging.getLogger(name).disabled = True
    if conf.get("spark.app.name", "pyspark-shell") == "pyspark-shell":
        conf.setAppName("sparkfcil")
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    return SparkSession.builder.config(conf=conf).getOrCreate()


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if home and not shutil.which("java", path=os.path.join(home, "bin")):
        raise SparkfcilError(f"JAVA_HOME is {home}, which holds no Java. Point it at Java 17 or later.")
    if not home and not shutil.which("java"):
        raise SparkfcilError(
            "Spark needs Java 17 or later, and none was found. Install it, or set JAVA_HOME."
        )


@contextmanager
def _standard_error_hidden() -> Iterator[None]:
    """A JVM started here keeps writing to a nameless file, which is read only if it fails to start."""
    sys.stderr.flush()
    with tempfile.TemporaryFile() as hidden:
        shown = os.dup(2)
        os.dup2(hidden.fileno(), 2)
        try:
            yield
        except Exception:
            hidden.seek(0)
            lines = hidden.read().decode(errors="replace").splitlines()
            causes = [line for line in lines if line.strip() and not line[0].isspace()]
            raise SparkfcilError(
                f"Spark did not start: {causes[-1] if causes else 'no cause given'}. "
                "It needs Java 17 or later."
            ) from None
        finally:
            os.dup2(shown, 2)
            os.close(shown)
