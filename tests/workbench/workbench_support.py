"""Using the widgets as a person would, with no browser."""

import re
from html import unescape

import ipywidgets as ui

from auditlib.workbench.explore import Explorer


def walk(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from walk(child)


def control(root, label):
    return next(w for w in walk(root) if getattr(w, "description", "").removesuffix(" *") == label)


def click(root, label):
    control(root, label).click()


def markup(root):
    return " ".join(w.value for w in walk(root) if isinstance(w, ui.HTML))


def text(root):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup(root))).split())


def explorer(book):
    pages = walk(book.exploring)
    return next((w for w in pages if isinstance(w, Explorer)), None) or book.exploring.children[1]
