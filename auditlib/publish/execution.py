"""The master notebook, run by papermill in a kernel of this very environment."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import get_ident
from typing import TYPE_CHECKING, Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync

from auditlib.errors import InputError
from auditlib.resources import MASTER
from auditlib.threads import awaited

if TYPE_CHECKING:
    from nbformat import NotebookNode

Progress = Callable[[str], None]
_OWN_CODE = "own-code"
"""The tag of the cell that runs the auditor's notebooks."""
_waiting: dict[tuple[int, Path], tuple["_Kernel", ThreadPoolExecutor]] = {}
"""Kernels that have been started and not yet used, by the thread that asked and the folder."""


def execute(
    parameters: dict[str, Any], folder: Path, progress: Progress, *, sections: bool = True
) -> "NotebookNode":
    """Run the master in `folder`, with the auditor's own `sections` or without that cell. However
    this ends, no kernel is left running."""
    with nullcontext() if (get_ident(), folder) in _waiting else head_start(folder):
        kernel, thread = _waiting.pop((get_ident(), folder))
        running = thread.submit(_papermill, kernel, parameters, progress, sections)
        try:
            _aside(lambda: import_module("auditlib.publish.exporters").load_ahead())
            return awaited(running)
        finally:
            _kill(kernel, running)


@contextmanager
def head_start(folder: Path) -> Iterator[None]:
    """Start the kernel for the next `execute` in `folder`. It loads the library in the meantime."""
    # Outside the main thread, papermill leaves Ctrl-C to us.
    with TemporaryDirectory(prefix="auditlib-") as scratch, ThreadPoolExecutor(1) as thread:
        kernel = _kernel(Path(scratch))
        try:
            thread.submit(_start, kernel, Path(scratch), folder).result()
            _aside(lambda: import_module("auditlib.publish.bundle"))
            _waiting[get_ident(), folder] = kernel, thread
            yield
        finally:
            _waiting.pop((get_ident(), folder), None)
            _kill(kernel, thread.submit(_close, kernel))


def _aside(load: Callable[[], object]) -> None:
    """Import in another thread. In the main one, a Ctrl-C can be lost and leave imports locked."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(load).result()


class _Kernel(AsyncKernelManager):
    """Remembers its client, whose sockets papermill leaves open when it is lent a kernel."""

    connection: Any = None

    def client(self, **options: Any) -> Any:
        self.connection = super().client(**options)
        return self.connection


def _kernel(scratch: Path) -> _Kernel:
    # With no kernel folders, a user's own "python3" cannot stand in for this environment's.
    kernel = _Kernel(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    kernel.connection_file = str(scratch / "kernel.json")
    if os.name == "posix" and len(str(scratch)) < 90:  # a socket's path has a short limit
        kernel.transport, kernel.ip = "ipc", str(scratch / "k")
    else:  # anyone on the machine can reach a port
        kernel.transport_encryption = "required"
    return kernel


def _start(kernel: _Kernel, scratch: Path, folder: Path) -> None:
    # The audit's folder holds a client's files. Nothing in it may be imported as Python.
    isolated = {"PYTHONSAFEPATH": "1", "IPYTHONDIR": str(scratch), "OPENBLAS_NUM_THREADS": "1"}
    isolated |= {"MPLBACKEND": "inline", "PYTHONHASHSEED": "0"}  # for the auditor's own sections
    options = [
        "--InteractiveShellApp.ignore_cwd=True",
        "--HistoryManager.enabled=False",
        "--InteractiveShellApp.exec_lines=__import__('auditlib.startup').startup.load_ahead()",
    ]
    run_sync(kernel.start_kernel)(
        cwd=str(folder), env=os.environ | isolated, extra_arguments=options
    )


def _kill(kernel: _Kernel, work: Future[Any]) -> None:
    """End the kernel's process, and wait for the work that was using it."""
    while True:
        if process := getattr(kernel.provisioner, "process", None):
            process.kill()
        if wait([work], timeout=0.1).done:
            return


def _close(kernel: _Kernel) -> None:
    if kernel.connection:
        kernel.connection.stop_channels()
    if kernel.has_kernel:
        run_sync(kernel.shutdown_kernel)(now=True)


def _papermill(
    kernel: _Kernel, parameters: dict[str, Any], progress: Progress, sections: bool
) -> "NotebookNode":
    import papermill
    from nbclient.exceptions import DeadKernelError

    from auditlib.publish.outputs import joined

    def announce(cell: "NotebookNode", **_: object) -> None:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            progress(cell.source.splitlines()[0].removeprefix("## "))

    try:
        notebook = papermill.execute_notebook(
            MASTER,
            None,
            parameters,
            km=kernel,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            on_cell_start=announce,
            skip_cells_with_tag="skip-execution" if sections else _OWN_CODE,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == InputError.__name__:
            raise InputError(error.evalue) from None
        raise
    except DeadKernelError:
        raise RuntimeError(
            "The notebook's kernel died. The machine may be out of memory."
        ) from None
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        if cell.execution_count is None and (sections or _OWN_CODE not in cell.metadata.tags):
            raise RuntimeError("The notebook stopped before its last cell.")
        # A library's warning names files on this machine, so it goes to the terminal instead.
        sys.stderr.writelines(out.text for out in cell.outputs if out.get("name") == "stderr")
        cell.outputs = joined(out for out in cell.outputs if out.get("name") != "stderr")
    return notebook
