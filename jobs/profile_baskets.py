"""For spark-submit. Takes the arguments of `sparkfcil profile`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["profile", *sys.argv[1:]]))
