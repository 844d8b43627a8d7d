"""`auditlib lab`: JupyterLab on a copy of the workbook, with this environment's kernel."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from auditlib.errors import InputError
from auditlib.resources import NOTEBOOKS

FOLDER = "AUDITLIB_FOLDER"
"""The variable that tells the kernel, which starts beside the notebook, the working folder."""
COPY = Path("outputs/explore.ipynb")
UPLOAD_BYTES = 128 * 2**20
"""An upload is one message to the kernel. By default, one over 10 MB breaks the connection."""


def _extend(folder: Path) -> None:
    """An extension that opens the workbook, and no announcements."""
    cells = json.loads((NOTEBOOKS / COPY.name).read_bytes())["cells"]
    known = {"path": COPY.as_posix(), "cell": "".join(cells[-1]["source"])}
    build = {"load": "static/lab.js", "extension": "./extension"}
    package = {"name": "auditlib-lab", "version": "1.0.0", "jupyterlab": {"_build": build}}
    disabled = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    code = Path(__file__).with_name("lab.js").read_text("utf-8")
    given = f"const WORKBOOK = {json.dumps(known)};"
    files = {
        "labextensions/auditlib-lab/package.json": json.dumps(package),
        "labextensions/auditlib-lab/static/lab.js": f"{{{given}\n{code}}}",
        "labconfig/page_config.json": json.dumps(disabled),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def launch(jupyter_options: list[str]) -> int:
    """Serve the working folder until JupyterLab is shut down."""
    from ipykernel.kernelspec import write_kernel_spec
    from jupyterlab.labapp import LabApp

    try:
        COPY.parent.mkdir(exist_ok=True)
        if not COPY.exists():  # an earlier copy may hold the analyst's own cells
            shutil.copyfile(NOTEBOOKS / COPY.name, COPY)
    except OSError as error:
        raise InputError(f"Cannot write {COPY}: {error.strerror}. Use another folder.") from None
    with tempfile.TemporaryDirectory(prefix="auditlib-") as scratch:
        # First on Jupyter's path, this kernel wins over a user's own "python3". The working folder
        # holds a client's files, so nothing in it may be imported as Python.
        kernel = Path(scratch, "kernels", "python3")
        write_kernel_spec(kernel, extra_arguments=["--InteractiveShellApp.ignore_cwd=True"])
        _extend(Path(scratch))
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [scratch, os.environ.get(name)]))
        os.environ[FOLDER] = str(Path.cwd())
        own = [f"--ServerApp.root_dir={Path.cwd()}"]
        own += ["--MappingKernelManager.transport_encryption=required"]  # its ports are open to all
        own += [f"--LabApp.default_url=/lab/tree/{COPY.as_posix()}"]
        own += [f"--ServerApp.tornado_settings={{'websocket_max_message_size': {UPLOAD_BYTES}}}"]
        LabApp.launch_instance([*own, *jupyter_options])
    return 0
