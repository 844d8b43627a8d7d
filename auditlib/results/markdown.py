"""Markdown as blocks of plain text. HTML and mathematics in the source stay text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.tree import SyntaxTreeNode

from auditlib.errors import InputError

Block = dict[str, Any]
Run = tuple[str, list[str], str]
"""Words, their styles (strong, em, s, code or br), and the address that they link to."""
_PARSER = MarkdownIt("js-default")
_FOLLOWED = re.compile("(?i)https?://|mailto:")


def blocks_of(source: str, where: str = "") -> list[Block]:
    """`where` names the source in a message. What could not be shown in full is an InputError."""
    try:
        return list(_blocks(SyntaxTreeNode(_PARSER.parse(source)).children, source.split("\n")))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def within_section(blocks: Sequence[Block]) -> list[Block]:
    """The same blocks, with their headings below a section's own."""
    top = min((b["level"] for b in blocks if b["kind"] == "heading"), default=0)
    return [b | {"level": 3 + (b["level"] > top)} if "level" in b else b for b in blocks]


def _blocks(nodes: Sequence[SyntaxTreeNode], lines: list[str]) -> Iterator[Block]:
    def inside(node: SyntaxTreeNode) -> list[Block]:
        found = _blocks(node.children, lines)
        return [b | {"level": 4} if "level" in b else b for b in found]

    for node in nodes:
        match node.type:
            case "heading":
                text = "".join(words for words, _, _ in _runs(node))
                yield {"kind": "heading", "text": text, "level": int(node.tag[1])}
            case "paragraph":
                yield {"kind": "prose", "runs": list(_runs(node))}
            case "bullet_list" | "ordered_list":
                start = node.attrs.get("start", 1) if node.type == "ordered_list" else None
                yield {"kind": "list", "start": start, "entries": [*map(inside, node.children)]}
            case "blockquote":
                yield {"kind": "quote", "blocks": inside(node)}
            case "fence" | "code_block":
                yield {"kind": "code", "text": node.content.rstrip("\n")}
            case "hr":
                yield {"kind": "rule"}
            case "table":
                yield _table(node, lines)


def _runs(node: SyntaxTreeNode, styles: Sequence[str] = (), link: str = "") -> Iterator[Run]:
    for own in node.children:
        match own.type:
            case "text":
                yield own.content, [*styles], link
            case "code_inline":
                yield own.content, [*styles, "code"], link
            case "softbreak" | "hardbreak":
                yield " ", ["br"] if own.type == "hardbreak" else [], ""
            case "link" if _FOLLOWED.match(address := str(own.attrs["href"])):
                yield from _runs(own, styles, address)
            case "link":  # to a file or an anchor, which a reader of the report does not have
                yield from _runs(own, styles)
                yield f" ({_PARSER.normalizeLinkText(address)})", [*styles], ""
            case "image":
                raise InputError(
                    "a picture in Markdown cannot be exported. Show it from a code cell of a "
                    "section, with `IPython.display.Image`."
                )
            case _:
                yield from _runs(own, [*styles, own.tag] if own.tag else styles, link)


def _table(node: SyntaxTreeNode, lines: list[str]) -> Block:
    rows = [row for part in node.children for row in part.children]
    for row in (row for row in rows if row.map):
        typed = escapedSplit(lines[row.map[0]].strip("> \t\r").removeprefix("|"))  # type: ignore[index]
        if any(cell.strip() for cell in typed[len(row.children) :]):
            raise InputError("a table's row has more cells than its header. Write a bar as \\|.")
    runs = [[list(_runs(cell)) for cell in row.children] for row in rows]
    header, *body = [["".join(run[0] for run in cell) for cell in row] for row in runs]
    sides = ("r" if "right" in str(cell.attrs.get("style")) else "l" for cell in rows[0].children)
    return plain_table("", header, body, "".join(sides)) | {"runs": runs[1:]}


def plain_table(caption: str, columns: list[str], rows: list[list[str]], align: str) -> Block:
    content = {"caption": caption, "columns": columns, "rows": rows, "align": align}
    return {"kind": "table", **content, "flagged": [], "note": ""}
