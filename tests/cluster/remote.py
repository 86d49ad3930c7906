"""A pytest plugin, `-p tests.cluster.remote`, that gives any test a Spark Connect session as `spark`."""

import os

import pytest

import tests


def remote_session(tmp_path_factory):
    from pyspark import cloudpickle
    from pyspark.sql import SparkSession

    from sparkfcil.bundling import send_bundle

    cloudpickle.register_pickle_by_value(tests)  # the server cannot import them
    session = SparkSession.builder.remote(os.environ["SPARKFCIL_CLUSTER_CONNECT"]).getOrCreate()
    send_bundle(session, tmp_path_factory.mktemp("bundle"))
    yield session
    session.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef):
    if fixturedef.argname == "spark":
        fixturedef.func = remote_session
