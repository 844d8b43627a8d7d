import gc
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from auditlib.resources import DEFAULT_AUDIT

for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):  # each worker has one core
    os.environ.setdefault(threads, "1")
gc.set_threshold(100_000, 50, 100)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_bundle(tmp_path_factory, worker_id):
    """The default example, run once by the real command. Tests must copy it before changing it."""
    own = tmp_path_factory.getbasetemp()
    bundle = (own if worker_id == "master" else own.parent) / "example" / "bundle"
    with FileLock(bundle.parent.with_suffix(".lock")):
        if not bundle.exists():
            run = [sys.executable, "-m", "auditlib", "run", DEFAULT_AUDIT, "--out", bundle]
            subprocess.run(run, check=True, capture_output=True)
    return bundle


@pytest.fixture
def saved(tmp_path):
    """A copy of the first release's bundle, beside its audit file and data."""
    shutil.copytree(Path(__file__).with_name("fixtures") / "format-1", tmp_path / "saved")
    return tmp_path / "saved" / "bundle"


@pytest.fixture(scope="module")
def no_kernel():
    """For tests of what comes before and after the notebook's run: a kernel costs seconds."""
    from helpers import executed_here  # the process that hands out the tests need not load it

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("auditlib.publish.bundle.execute", executed_here)
        patch.setattr("auditlib.publish.execution.head_start", nullcontext)
        yield


@pytest.fixture(scope="module", autouse=True)
def out_of_the_collectors_sight():
    """pytest and statsmodels collect garbage by hand, and would walk every library each time."""
    gc.collect()
    gc.freeze()
