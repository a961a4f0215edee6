# What the app may use.
from .clusters import CLUSTER_METRICS as CLUSTER_METRICS
from .protocol import HEADLINE as HEADLINE
from .protocol import MODEL_TITLES as MODEL_TITLES
from .protocol import shortfall as shortfall
