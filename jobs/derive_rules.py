"""For spark-submit. Takes the arguments of `sparkfcil rules`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["rules", *sys.argv[1:]]))
