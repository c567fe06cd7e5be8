import os

from hypothesis import HealthCheck, settings

os.environ.pop("PYTHONUNBUFFERED", None)  # It would hide a command that forgets to flush.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
