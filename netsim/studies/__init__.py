"""Many independent jobs: on all cores or a cluster, and resumable."""

from .study import Study
from .tasks import Failure

__all__ = ["Failure", "Study"]
