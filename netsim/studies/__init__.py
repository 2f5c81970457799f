"""Many independent jobs: on all cores or a cluster, and resumable."""
