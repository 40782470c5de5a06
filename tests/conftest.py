from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded, and without deadlines: a first example may wait for a kernel to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def cases():
    """The folder of a small board with known answers. Its clock is 2027-01-04 09:00, Asia/Shanghai."""
    return Path(__file__).parent / "cases"


@pytest.fixture
def cli(capsys):
    """Runs `frostlane` in this process and returns its exit code, stdout and stderr."""
    from frostlane.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, *capsys.readouterr()

    return run
