"""Spark sessions for the services that `.ci/lake` starts. Every address is on loopback."""

import os
import time

import pytest
from pyspark.sql import SparkSession

BUCKET = "lake"

BASKETS = ["ALDPN", "LCPM", "ALDNP", "ALCPMN", "ALCDPMN", "CDMNHL"]
CLOSED = {"L": 6, "LN": 5, "LP": 5, "ALNP": 4, "CLM": 4, "DLN": 4, "ADLNP": 3, "CLMN": 3, "CLMP": 3}


def freq_by_itemset(closed_itemsets):
    return sorted(("".join(row["items"]), row.freq) for row in closed_itemsets.collect())


def closed_at(count):
    """The book shop's closed itemsets at a count of 3 or more."""
    return sorted((items, freq) for items, freq in CLOSED.items() if freq >= count)


def needs(variable):
    return pytest.mark.skipif(variable not in os.environ, reason="run .ci/lake, which starts the services")


def s3_settings():
    s3a = {
        "endpoint": f"http://{os.environ['SPARKFCIL_LAKE_S3']}",
        "endpoint.region": "us-east-1",
        "access.key": os.environ["SPARKFCIL_LAKE_S3_KEY"],
        "secret.key": os.environ["SPARKFCIL_LAKE_S3_SECRET"],
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "path.style.access": "true",
        # SeaweedFS 4.18 fails a conditional copy of any object that was uploaded in parts.
        f"bucket.{BUCKET}.change.detection.mode": "client",
    }
    settings = {f"spark.hadoop.fs.s3a.{name}": value for name, value in s3a.items()}
    return settings | {"spark.driver.extraClassPath": os.environ["SPARKFCIL_LAKE_S3_JARS"]}


def hdfs_settings():
    return {
        "spark.hadoop.fs.defaultFS": f"hdfs://{os.environ['SPARKFCIL_LAKE_HDFS']}",
        "spark.hadoop.dfs.replication": "1",
    }


def start_spark(settings):
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
    builder = SparkSession.builder.master("local[2,2]").config("spark.sql.shuffle.partitions", "2")
    return builder.config(map=quiet | settings).getOrCreate()


def once_ready(action):
    """The services were started just before the tests."""
    for _ in range(90):
        try:
            return action()
        except OSError:
            time.sleep(1)
    return action()
