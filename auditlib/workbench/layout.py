"""A block of settings, laid out as its model is: a new setting needs no code in the workbook."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import ipywidgets as ui

from auditlib.disk import relative
from auditlib.publish.bundle import OUTPUTS
from auditlib.publish.listing import bundles_in
from auditlib.results import words as w
from auditlib.settings.described import setting
from auditlib.workbench.file_fields import FileField
from auditlib.workbench.form import Form
from auditlib.workbench.messages import in_words
from auditlib.workbench.widgets import labelled

Builders = Mapping[str, Callable[[], Iterable[ui.Widget]]]
MOST_UNFOLDED = 2


def laid_out(
    form: Form, key: tuple[str, ...], named: Builders | None = None
) -> Iterator[ui.Widget]:
    """`named` builds each part whose keys are not settings, such as a note's section."""
    own = setting(key)
    if own.control == "file":
        yield FileField(form, key, f"Upload a {w.lower_first(own.label)}", own.advice)
    elif own.control == "bundle":
        yield _bundle(form, key)
    elif not own.parts:
        yield form.field(key)
    elif own.shape == "list" and not key[-1].isdigit():
        noun = w.lower_first(own.label).removesuffix("s")
        yield form.entries(key, noun, partial(laid_out, form))
    else:
        for name, part in own.parts.items():
            at = *key, name
            if part.shape == "named":
                yield form.fold(part.label, (named or {})[name], at)
            elif len(part.parts) > MOST_UNFOLDED:
                yield form.fold(part.label, partial(laid_out, form, at), at)
            else:
                yield from laid_out(form, at)


def _bundle(form: Form, key: tuple[str, ...]) -> ui.Widget:
    own, draft = setting(key), form.draft
    control = labelled(ui.Combobox, own.label, width=760, value=str(draft.get(key) or ""))
    control.placeholder = "Choose a past audit, or type its folder"

    def reread() -> None:
        control.options = [relative(b, draft.path.parent).as_posix() for b in bundles_in(OUTPUTS)]

    return form.bind(key, control, in_words(own.advice), reread=reread)
