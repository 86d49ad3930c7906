"""For spark-submit. Takes the arguments of `sparkfcil mine`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["mine", *sys.argv[1:]]))
