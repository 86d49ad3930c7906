"""The SparkSession of a command: started when first needed, and quiet unless asked."""

import argparse
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from sparkfcil.errors import InputError, SparkfcilError
from sparkfcil.pipeline.stages import Stages

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_LOCAL_DEFAULTS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}


CONNECT_SECONDS = 20


class Runtime:
    """Stops on exit the session that it started, and leaves one that was already running."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._held = ExitStack()
        self._reported_tasks: tuple[int, int] | None = None
        self.session: SparkSession | None = None

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    @property
    def spark(self) -> "SparkSession":
        from pyspark.sql import SparkSession

        self.session = self.session or SparkSession.getActiveSession()
        if self.session is None:
            with Stages().stage("start", "Starting Spark"):
                self.session = self._started()
        return self.session

    def task_counts(self) -> tuple[int, int] | None:
        """The finished tasks of the running stage, and all of them."""
        if not hasattr(self.session, "sparkContext"):
            return self._reported_tasks
        tracker = self.spark.sparkContext.statusTracker()
        stage = tracker.getStageInfo(max(tracker.getActiveStageIds(), default=-1))
        return (stage.numCompletedTasks, stage.numTasks) if stage else None

    def _started(self) -> "SparkSession":
        from sparkfcil.bundling import send_bundle
        from sparkfcil.executors import is_local, is_remote, unlogged_queries

        given, verbose = _properties(self._args), self._args.verbose
        if not verbose:
            logging.getLogger("py4j").disabled = True
            self._held.enter_context(unlogged_queries())
        # The bundle is served from this folder for as long as the session runs.
        folder = self._held.enter_context(tempfile.TemporaryDirectory(prefix="sparkfcil-"))
        session = _connect(given) if "spark.remote" in given else _start(given, verbose=verbose)
        self._held.callback(session.stop)
        if is_remote(session):
            session.registerProgressHandler(self._note_progress)  # type: ignore[arg-type]
        # With spark-submit, what the executors get is the submitter's choice.
        if is_remote(session) or not (is_local(session) or _is_submitted()):
            send_bundle(session, folder)
        return session

    def _note_progress(self, stages: Any, inflight_tasks: int, operation_id: str | None, done: bool) -> None:
        running = [(stage.num_completed_tasks, stage.num_tasks) for stage in stages or () if not stage.done]
        self._reported_tasks = running[-1] if running and not done else None


def _properties(args: argparse.Namespace) -> dict[str, str]:
    """What the flags say, which goes before the environment."""
    if not all("=" in pair for pair in args.spark_conf):
        raise InputError("--spark-conf takes KEY=VALUE.")
    given = dict(pair.split("=", 1) for pair in args.spark_conf)
    if args.master:
        given.pop("spark.remote", None)
        given["spark.master"] = args.master
    if given.get("spark.master", "").startswith("sc://"):
        given["spark.remote"] = given.pop("spark.master")
    elif "spark.master" in given:
        for name in ("SPARK_REMOTE", "SPARK_CONNECT_MODE_ENABLED"):
            os.environ.pop(name, None)
    elif "SPARK_REMOTE" in os.environ:
        given.setdefault("spark.remote", os.environ["SPARK_REMOTE"])
    return given


def _is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _connect(given: dict[str, str]) -> "SparkSession":
    from pyspark.errors import PySparkValueError
    from pyspark.sql import SparkSession

    url = given["spark.remote"]
    try:
        import grpc  # type: ignore[import-untyped]
        from pyspark.sql.connect.client import DefaultChannelBuilder
    except ImportError:
        raise SparkfcilError(
            "Spark Connect needs PySpark 4 and its client libraries. Run pip install 'pyspark[connect]>=4'."
        ) from None
    if url.startswith("sc://"):
        try:
            address = DefaultChannelBuilder(url)
        except (PySparkValueError, ValueError):
            raise InputError("Write the Spark Connect address like sc://host:15002.") from None
        # PySpark itself would keep trying for ten minutes.
        with address.toChannel() as channel:
            try:
                grpc.channel_ready_future(channel).result(CONNECT_SECONDS)
            except grpc.FutureTimeoutError:
                raise SparkfcilError(
                    f"No Spark Connect server answers at {address.endpoint}. Check the address, and start it."
                ) from None
    return SparkSession.builder.config(map=dict(given)).getOrCreate()


def _start(given: dict[str, str], *, verbose: bool) -> "SparkSession":
    from pyspark import SparkConf, SparkContext
    from pyspark.sql import SparkSession

    if not _is_submitted():
        _require_java()
        with nullcontext() if verbose else _standard_error_hidden():
            SparkContext._ensure_initialized(conf=SparkConf(loadDefaults=False).setAll(list(given.items())))
    else:
        SparkContext._ensure_initialized()
    # Only now does the configuration hold what spark-submit and spark-defaults.conf say.
    conf = SparkConf().setAll(list(given.items()))
    defaults = {"spark.ui.showConsoleProgress": "false"}
    if (conf.get("spark.master") or "local").startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults |= _LOCAL_DEFAULTS
    if not verbose:
        defaults["spark.log.level"] = "OFF"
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
