"""Overwrites a result, and dies with its JVM when the new files are in place but not yet marked complete."""

import json
import os
import signal
import sys

from sparkfcil.results.jvm import HadoopStore
from sparkfcil.results.publish import publishing
from tests.lake.sessions import start_spark

if __name__ == "__main__":
    output, settings = sys.argv[1], json.load(sys.stdin)
    move = HadoopStore.move

    def move_and_die(store, source, target):
        move(store, source, target)
        if source.endswith("/result"):
            os.killpg(os.getpid(), signal.SIGKILL)  # the group that this process leads

    HadoopStore.move = move_and_die
    spark = start_spark(settings)
    with publishing(spark, output, overwrite=True) as staging:
        staging.write_frame("edges", spark.range(3))
        staging.publish("doomed", {})
