"""The start of the processes that auditlib itself starts. Never for a user's own."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from threading import Thread

from auditlib import descriptions
from auditlib.resources import NOTEBOOKS

FOLDER = "AUDITLIB_FOLDER"
"""The variable that tells a kernel of `auditlib lab` the working folder."""


def go_to_the_working_folder() -> None:
    """A kernel starts beside its notebook, but in ours a path starts from the working folder."""
    folder = Path(os.environ[FOLDER]).resolve()
    if Path.cwd().resolve() in (folder / "outputs", NOTEBOOKS.resolve()):
        os.chdir(folder)


def hurry(*, described: bool = False) -> None:
    descriptions.wanted = described
    # jsonschema would spend over a second on a grammar of web addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(200_000, 20, 20)  # importing makes many objects, and little garbage
    atexit.register(gc.freeze)  # nor need they be collected on the way out


def load_ahead() -> None:
    """In a new kernel, while papermill itself is loading."""
    hurry()
    import_module("auditlib.report.sections")
    import_module("scipy.stats")
    # Once a kernel answers, its client waits for a fifth of a second of silence.
    charts = Thread(target=import_module, args=["matplotlib.figure"])
    charts.start()
    import_module("IPython").get_ipython().events.register("pre_run_cell", lambda _: charts.join())
