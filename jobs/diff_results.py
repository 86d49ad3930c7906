"""For spark-submit. Takes the arguments of `sparkfcil diff`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["diff", *sys.argv[1:]]))
