"""For spark-submit. Takes the arguments of `sparkfcil recommend`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["recommend", *sys.argv[1:]]))
