"""Training in torch: the shared parts, and one folder for each recipe."""

import os

# Read when torch loads. By default its idle threads spin for long, which makes training many times slower
# whenever another program wants a core. A short spin keeps the speed of an idle machine.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.update(OMP_WAIT_POLICY="PASSIVE", GOMP_SPINCOUNT=os.environ.get("GOMP_SPINCOUNT", "3000"))
