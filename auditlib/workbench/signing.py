"""The controls that sign a bundle."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as ui

from auditlib.errors import InputError
from auditlib.workbench.files import typed_path
from auditlib.workbench.widgets import Panel, button, hint, indented, labelled

_LIBRARIES = ".dll", ".dylib", ".so"


class Signing(ui.VBox):
    """The key is named and never uploaded, so that no copy of it is made."""

    def __init__(self, bundle: Callable[[], Path], signed: Callable[[str], object]) -> None:
        self.bundle, self.signed, self.problem = bundle, signed, Panel()
        self.key = labelled(ui.Text, "Key file", width=760)
        self.key.placeholder = "The path of a .p12 or .pfx file, or of a token's PKCS#11 library"
        self.label = labelled(ui.Text, "Certificate on the token", placeholder="If it has several")
        self.secret = labelled(ui.Password, "Password or PIN", continuous_update=False)
        self.timestamp = labelled(ui.Text, "Timestamp server", width=760, placeholder="Optional")
        sign = button("Sign", self._sign, self.problem, "primary")
        again = hint("Each person signs in turn, with their own key.")
        fields = self.key, self.label, self.secret, self.timestamp
        super().__init__([*fields, indented(sign, again), self.problem])

    def _sign(self) -> None:
        from auditlib.publish.keys import in_a_file, in_a_token  # slow to import
        from auditlib.publish.signing import sign_bundle

        secret, self.secret.value = self.secret.value, ""  # a notebook can save its widgets
        if not (path := typed_path(self.key.value)):
            raise InputError("Type the path of your key file.")
        if set(_LIBRARIES) & {suffix.lower() for suffix in path.suffixes}:
            key = in_a_token(path, self.label.value.strip(), lambda _: secret)
        else:
            key = in_a_file(path, lambda _: secret)
        self.problem.say("Signing…")
        who = sign_bundle(self.bundle(), key, self.timestamp.value.strip())
        self.problem.show()
        self.signed(who)
