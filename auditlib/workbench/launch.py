"""`auditlib lab`: JupyterLab on copies of the notebooks, with this environment's kernel."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from auditlib.errors import InputError
from auditlib.resources import NOTEBOOKS
from auditlib.startup import FOLDER

_NEED_OTHER_PROGRAMS = "PDF", "WebPDF", "QtPDF", "QtPNG", "Latex", "ASCIIDoc", "RST"
"""These formats of the Export menu would fail, for want of Pandoc, TeX or a browser."""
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
        for notebook in NOTEBOOKS.glob("*.ipynb"):
            if not (copy := COPY.with_name(notebook.name)).exists():  # it may hold someone's cells
                shutil.copyfile(notebook, copy)
    except OSError as error:
        raise InputError(f"Cannot write {COPY}: {error.strerror}. Use another folder.") from None
    with tempfile.TemporaryDirectory(prefix="auditlib-") as scratch:
        # First on Jupyter's path, this kernel wins over a user's own "python3". The working folder
        # holds a client's files, so nothing in it may be imported as Python.
        kernel = Path(scratch, "kernels", "python3")
        start = "__import__('auditlib.startup').startup.go_to_the_working_folder()"
        options = ["ignore_cwd=True", f"exec_lines={start}"]
        write_kernel_spec(kernel, extra_arguments=[f"--InteractiveShellApp.{o}" for o in options])
        _extend(Path(scratch))
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [scratch, os.environ.get(name)]))
        os.environ[FOLDER] = str(Path.cwd())
        own = [f"--ServerApp.root_dir={Path.cwd()}"]
        own += ["--MappingKernelManager.transport_encryption=required"]  # its ports are open to all
        own += [f"--LabApp.default_url=/lab/tree/{COPY.as_posix()}"]
        own += [f"--ServerApp.tornado_settings={{'websocket_max_message_size': {UPLOAD_BYTES}}}"]
        own += [f"--{name}Exporter.enabled=False" for name in _NEED_OTHER_PROGRAMS]
        LabApp.launch_instance([*own, *jupyter_options])
    return 0
