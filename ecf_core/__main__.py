"""`python -m ecf_core` is the `ecf` command."""

import sys

from ecf_core.cli import main

sys.exit(main())
