"""A pytest plugin, `-p tests.cluster.remote`, that gives any test a Spark Connect session as `spark`."""

import os

import pytest


def remote_session(tmp_path_factory):
    from pyspark.sql import SparkSession

    from sparkfcil.bundling import send_bundle

    session = SparkSession.builder.remote(os.environ["SPARKFCIL_CLUSTER_CONNECT"]).getOrCreate()
    send_bundle(session, tmp_path_factory.mktemp("bundle"))
    yield session
    session.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    if fixturedef.argname == "spark":
        fixturedef.func = remote_session
