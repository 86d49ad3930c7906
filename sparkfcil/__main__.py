"""`python -m sparkfcil` is the `sparkfcil` command."""

import sys

from sparkfcil.cli.main import main

sys.exit(main())
