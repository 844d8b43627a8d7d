"""Markdown as blocks of plain text. HTML and mathematics in the source stay text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from auditlib.errors import InputError

Block = dict[str, Any]
Run = tuple[str, list[str], str]
"""Words, their styles (strong, em, s, code or br), and the address that they link to."""
_AS_TYPED = re.compile(r"\$\S[^$\n]*?(?<=\S)\$(?!\d)|\\\\?\w[^\s]*|(?<=\.\d\d)\*(?!\*)")
"""Mathematics, a path with backslashes, and the star that a report puts on a ratio."""
_ITEM = re.compile(r"\s|[-*#>|]|\d+[.)] ")
_STARTS_A_LINE = re.compile(
    r"\(?(?:\d+(?:\.\d+)*|[a-z]|[ivx]+)[.)] |\d+\.\d+ [A-Z]|[•·\u2013\[]|\\?[+-] "
)
WRAPPED = 60
"""A shorter line was ended on purpose."""


def _as_typed(state: StateInline, silent: bool) -> bool:
    found = _AS_TYPED.match(state.src, state.pos, state.posMax)
    if not found or found[0].startswith("\\_"):
        return False
    state.pending += "" if silent else found[0]
    state.pos = found.end()
    return True


# A line such as "[Exhibit A]: withheld" would be taken for a link's definition, and not be shown.
_PARSER = MarkdownIt("js-default").disable("reference")
_PARSER.inline.ruler.before("escape", "as_typed", _as_typed)
_FOLLOWED = re.compile("(?i)https?://|mailto:")


def blocks_of(source: str, where: str = "") -> list[Block]:
    """`where` names the source in a message. What could not be shown in full is an InputError."""
    source = "\n".join(_signs_kept(source))
    try:
        return list(_blocks(SyntaxTreeNode(_PARSER.parse(source)).children, source.split("\n")))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _signs_kept(source: str) -> Iterator[str]:
    """Each line, with its first mark escaped if that can mean more than, plus, minus or number."""
    fences = (token.map for token in _PARSER.parse(source) if token.type in ("fence", "code_block"))
    code = {i for span in fences if span for i in range(*span)}
    lines, before = source.split("\n"), ""
    for i, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        runs_on = before.strip() and not (_ITEM.match(before) or before.rstrip().endswith(":"))
        sign = re.match(r"> ?=? ?[\d.]*\d\b(?![.)] )|\+ \W?\d|# [a-z]", line) or (
            re.match(r"[-#] \W?\d", line) and (runs_on or after.startswith("+ "))
        )
        before = f"\\{line}" if sign and i not in code else line
        yield before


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
                typed = [int(item.info) for item in node.children if item.info]
                numbers = typed if len({*typed}) > 1 else [n + i for i, n in enumerate(typed)]
                yield {"kind": "list", "numbers": numbers, "entries": [*map(inside, node.children)]}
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
                yield own.content.replace("\t", "\N{EM SPACE}"), [*styles], link
            case "em" | "strong" if _inside_a_word(own):  # 12*450*3
                yield from [
                    (own.markup, [*styles], link),
                    *_runs(own, styles, link),
                    (own.markup, [*styles], link),
                ]
            case "code_inline":
                yield own.content, [*styles, "code"], link
            case "softbreak" | "hardbreak":
                yield " ", ["br"] if own.type == "hardbreak" or _on_purpose(own) else [], ""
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


def _inside_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return bool(before and before.type == "text" and re.search(r"[\w)]$", before.content))


def _on_purpose(node: SyntaxTreeNode) -> bool:
    """Whether a line's end is more than the wrapping of a paragraph."""
    whole = node
    while whole.type != "inline" and whole.parent:
        whole = whole.parent
    breaks = [own for own in whole.walk() if own.type in ("softbreak", "hardbreak")]
    line, following, *_ = whole.content.split("\n")[breaks.index(node) :]
    return len(line) < WRAPPED or "\t" in line or bool(_STARTS_A_LINE.match(following.lstrip()))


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
