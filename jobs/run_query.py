"""For spark-submit. Takes the arguments of `sparkfcil query`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["query", *sys.argv[1:]]))
