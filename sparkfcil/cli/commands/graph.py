"""Not built yet."""

import argparse

from sparkfcil.cli.session import Runtime


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    raise NotImplementedError
