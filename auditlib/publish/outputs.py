"""A notebook's ordinary outputs as blocks. What no report could show is an error."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from auditlib.errors import InputError
from auditlib.results.markdown import Block, blocks_of, plain_table, within_section
from auditlib.results.markup import PAYLOAD
from auditlib.results.pictures import picture
from auditlib.settings.vocabulary import key

MOST_ROWS, MOST_COLUMNS, MOST_LINES = 500, 14, 500
_TEXTUAL = {
    *("div", "p", "br", "span", "b", "strong", "i", "em", "small", "code", "pre", "sub", "sup"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li"),
    *("table", "caption", "colgroup", "col", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
_FIGURE = re.compile(r"[-+\N{MINUS SIGN}$<>(]*[\d.,]+(e[-+]?\d+)?[%)*]*|NaN|nan|<NA>|None|")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def payloads_of(output: NotebookNode) -> list[dict[str, Any]]:
    """In a notebook of the first release, each output held one."""
    own = output.get("data", {}).get(PAYLOAD, [])
    return own if isinstance(own, list) else [own]


def joined(outputs: Iterable[NotebookNode]) -> list[NotebookNode]:
    """Printed text in one piece, however it arrived, and a figure once if it came twice running."""
    found: list[NotebookNode] = []
    for output in outputs:
        last = found[-1] if found else NotebookNode()
        if output.output_type == "stream" and last.get("name") == output.name:
            found[-1] = NotebookNode(last, text=last.text + output.text)
        elif "image/png" not in output.get("data", {}) or output.data != last.get("data"):
            found.append(output)
    return found


def converted(output: NotebookNode, where: str, identifying: Sequence[str] = ()) -> list[Block]:
    """`identifying` are the data's columns of IDs and names, which mark people's rows."""
    try:
        blocks = list(_blocks(output))
        for block in blocks:
            _check(block, identifying)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return blocks


def _blocks(output: NotebookNode) -> Iterator[Block]:
    if output.output_type == "error":
        raise InputError(f"a cell failed with {output.ename}.")
    if output.output_type == "stream":
        if output.name == "stdout":  # the other is for warnings, which `run` passes to the terminal
            yield from _printed(output.text)
        return
    data = output.data
    if mime := next((m for m in ("image/png", "image/jpeg", "image/svg+xml") if m in data), None):
        body = data[mime].encode() if mime.endswith("xml") else b64decode(data[mime])
        about = output.get("metadata", {}).get(mime, {})
        yield picture(
            body, about.get("alt", "A figure of the auditor's"), "a figure", about.get("width")
        )
    elif "text/markdown" in data:
        yield from within_section(blocks_of(data["text/markdown"], "its Markdown"))
    elif others := [m for m in data if not m.startswith("text/") or m == "text/javascript"]:
        raise _refused(f"output of the kind {others[0]}")
    elif "text/html" in data:
        yield from _from_html(data["text/html"])
    elif others := [m for m in data if m != "text/plain"]:
        raise _refused(f"output of the kind {others[0]}")
    elif found := re.search(
        r"<(?:function )?([\w.<>]+)(?: object)? at 0x[\da-f]+>", data["text/plain"]
    ):
        raise _refused(f"a bare object ({found[1]})")
    else:
        yield from _printed(data["text/plain"])


def _refused(what: str) -> InputError:
    return InputError(
        f"{what} cannot be exported. Show Markdown, text, a DataFrame, a matplotlib figure or a "
        "PNG instead, or end the line with a semicolon to show nothing."
    )


def _printed(text: str) -> Iterator[Block]:
    if text := _COLOURS.sub("", text).strip("\n").rstrip():
        yield {"kind": "code", "text": text}


def _from_html(html: str) -> Iterator[Block]:
    """Tables, and the plain words around them. Colours and other styling are not kept."""
    page = BeautifulSoup(html, "html.parser")
    for style in page.find_all("style"):
        style.decompose()
    if others := [tag.name for tag in page.find_all(True) if tag.name not in _TEXTUAL]:
        raise _refused(f"HTML with <{others[0]}>")
    if page.select("table table"):
        raise _refused("a table inside a table")
    for tag in page.find_all(["sup", "sub"]):
        tag.replace_with(f"{'^' if tag.name == 'sup' else '_'}({tag.get_text()})")
    for tag in page.find_all(["br", "p", "div", "li", *(f"h{i}" for i in range(1, 7))]):
        tag.insert_after("\n")
    tables = [_table(own) for own in page.find_all("table")]
    for own in page.find_all("table"):
        own.replace_with("\n\0\n")
    for line in filter(None, map(str.strip, page.get_text().split("\n"))):
        yield tables.pop(0) if line == "\0" else {"kind": "paragraph", "lead": "", "text": line}


def _table(table: Tag) -> Block:
    """A cell that spans others is repeated in each."""
    cells: dict[tuple[int, int], str] = {}
    lines = table.find_all("tr")
    for i, line in enumerate(lines):
        j = 0
        for cell in line.find_all(["th", "td"]):
            while (i, j) in cells:
                j += 1
            down, across = (int(str(cell.get(name, "1"))) for name in ("rowspan", "colspan"))
            text = " ".join(cell.get_text().split())
            cells |= {(i + a, j + b): text for a in range(down) for b in range(across)}
    width = max((j + 1 for _, j in cells), default=0)
    rows = [[cells.get((i, j), "") for j in range(width)] for i in range(len(lines))]
    labelled = (
        lines
        and lines[0].find("th")
        and not any(own.get_text().strip() for own in lines[0].find_all("td"))
    )
    heads = len(table.select("thead tr")) or int(bool(labelled))
    header = [" / ".join(row[j] for row in rows[:heads] if row[j]) for j in range(width)]
    body = rows[heads:]
    if "..." in header or any({*row} <= {"...", ""} and "..." in row for row in body):
        raise InputError("pandas cut a table short. Show fewer rows and columns, or all of them.")
    if (
        header[1:]
        and not header[0]
        and body
        and [r[0] for r in body] == [*map(str, range(len(body)))]
    ):
        header, body = header[1:], [row[1:] for row in body]  # pandas's own row numbers
    figures = (all(_FIGURE.fullmatch(row[j]) for row in body) for j in range(len(header)))
    align = "".join("r" if own and j else "l" for j, own in enumerate(figures))
    caption = table.caption.get_text().strip() if table.caption else ""
    return plain_table(caption, header or [""], body if header else [], align or "l")


def _check(block: Block, identifying: Sequence[str]) -> None:
    headings = []
    if block["kind"] == "table":
        headings = [part for name in block["columns"] for part in name.split(" / ")]
        headings += [
            row[0] for row in block["rows"] if len(block["columns"]) > 1 and not block["columns"][0]
        ]
    elif block["kind"] == "code" and len(lines := block["text"].split("\n")) > 2:
        headings = [
            name for name in identifying if any(name in line for line in [*lines[:2], lines[-1]])
        ]
    if named := [name for name in identifying if key(name) in map(key, headings)]:
        raise InputError(
            f'an output has the column "{named[0]}", which identifies people. No one\'s row may '
            "reach a report: show totals, and give a count of that column another name."
        )
    if (
        identifying
        and len({*re.findall(r"[\w.+-]+@[\w-]+\.\w+", str(block.get("rows") or block.get("text")))})
        > 1
    ):
        raise InputError("an output lists e-mail addresses. No one's row may reach a report.")
    if block["kind"] == "table" and (block["rows"][MOST_ROWS:] or block["columns"][MOST_COLUMNS:]):
        size = f"{len(block['rows']):,} rows and {len(block['columns']):,} columns"
        raise InputError(f"a table has {size}. The limits are {MOST_ROWS} and {MOST_COLUMNS}.")
    if block["kind"] == "code" and block["text"].count("\n") >= MOST_LINES:
        raise InputError(f"a cell prints over {MOST_LINES} lines, the limit.")
