import shutil

import pytest
from helpers import FIXTURE
from hypothesis import settings

from auditlib.cli import main
from auditlib.resources import DEFAULT_AUDIT

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_bundle(tmp_path_factory):
    """The default example, run by the real command. Tests must copy it before changing it."""
    bundle = tmp_path_factory.mktemp("example") / "bundle"
    assert main(["run", str(DEFAULT_AUDIT), "--out", str(bundle)]) == 0
    return bundle


@pytest.fixture
def saved(tmp_path):
    """A copy of the first release's bundle, beside its audit file and data."""
    shutil.copytree(FIXTURE, tmp_path / "saved")
    return tmp_path / "saved" / "bundle"
