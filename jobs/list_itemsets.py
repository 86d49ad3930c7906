"""For spark-submit. Takes the arguments of `sparkfcil itemsets`."""

import sys

from sparkfcil.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["itemsets", *sys.argv[1:]]))
