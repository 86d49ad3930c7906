"""For spark-submit. Takes the arguments of `sparkfcil report`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["report", *sys.argv[1:]]))
