"""For spark-submit. Takes the arguments of `sparkfcil sequences`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["sequences", *sys.argv[1:]]))
