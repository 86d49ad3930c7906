"""Pack sparkfcil into a zip for spark-submit's --py-files or --archives."""

import argparse
import platform
import shlex
import sysconfig
from pathlib import Path

from sparkfcil.cli.session import Runtime


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE.zip [--with-libraries] [--overwrite]"
    parser.add_argument("output", metavar="FILE.zip", help="the file to write, on this machine")
    parser.add_argument(
        "--with-libraries",
        action="store_true",
        help="add Numba, pyarrow and the rest as installed here, for executors with a bare Python",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier bundle")


def run(args: argparse.Namespace, runtime: Runtime) -> str:
    from sparkfcil.bundling import write_bundle

    path = Path(args.output).expanduser()
    write_bundle(path, libraries=args.with_libraries, overwrite=args.overwrite)
    if args.with_libraries:
        # Compiled libraries cannot be imported from a zip, so Spark must unpack it.
        flags = ["--archives", f"{path}#bundle", "--conf", "spark.executorEnv.PYTHONPATH=bundle"]
        python = ".".join(platform.python_version_tuple()[:2])
        needs = f"Python {python} on {sysconfig.get_platform()}"
    else:
        flags = ["--py-files", str(path)]
        needs = "Numba, pyarrow and sparkfcil's other libraries, which --with-libraries would add"
    return (
        f"Written to {path} ({path.stat().st_size / 1e6:.1f} MB). Use it like this:\n\n"
        f"    spark-submit {shlex.join(flags)} jobs/mine_lattice.py ...\n\n"
        f"The executors need {needs}."
    )
