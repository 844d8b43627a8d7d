"""What may leave in an output. Every rule that keeps a person from being exposed is here."""

import hashlib
import hmac
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

from auditlib.results.questions import FREE_TEXT, MOST_VALUES, SeenValues
from auditlib.settings.audit import Audit
from auditlib.settings.vocabulary import key, tidy, vocabulary
from auditlib.tally import STAGE, UNKNOWN, Tally, codes, distinct, group_codes

FEWEST_WITH_LABEL = 5
"""A value that nobody has vouched for is in no output unless this many people have it."""
FEWEST_IN_PART = 10
FEWEST_SCORES = 4
"""A mean, a median and a standard deviation give away three scores."""
FEWEST_APART = 3
"""Two tables must differ by this many people, since a sum and a spread give away two values."""
EXPOSING = "withheld, since someone's score could be worked out from it"

# Labels

CODE = r"-?(\d)\1{2,}|-?9[789]|-?[789]|-[12]|0"
"""Numbers that look like codes even if only one person has them."""
IDENTIFIERS = {
    "e-mail addresses": r"[^@\s]+@[^@\s]+\.[A-Za-z]{2,}",
    "social security numbers": r"\d{3}[- ]\d\d[- ]\d{4}",
    "phone numbers": r"(\+\d{1,3}[-. ]?)?(\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}|\+\d[-\d ]{8,16}",
}


def has_identifier(text: str) -> bool:
    return any(re.search(pattern, text[:1_000]) for pattern in IDENTIFIERS.values())


def is_about_nobody(text: str) -> bool:
    """A letter, a code, or a word of the vocabulary's."""
    words, said = vocabulary(), key(text)
    listed = (*words.blank, *words.unknown, *words.yes, *words.no, *words.rejections, *words.totals)
    plain = re.fullmatch(rf".?|\d\d|{CODE}|{words.undecided}", said)
    return (
        bool(plain)
        or said in listed
        or words.says_only(text, [*words.good_words, *words.chosen_words])
    )


def looks_personal(text: str) -> bool:
    """Like a note, a full name, a date or an amount."""
    words = tidy(text).replace(",", "").split()
    named = 2 <= len(words) <= 4 and all(word[0].isupper() for word in words)
    return not is_about_nobody(text) and (
        named or len(text) > 40 or bool(re.search(r"\d{4}|\d[-/,.]\d", text))
    )


def withheld(people: Mapping[str, int]) -> set[str]:
    """Of these values, with the people who have each, those that no output may hold. A caller
    leaves out any that the auditor or a framework has vouched for."""
    by_key: dict[str, int] = {}
    for text, count in people.items():
        by_key[key(text)] = by_key.get(key(text), 0) + count
    rare = (text for text in people if by_key[key(text)] < FEWEST_WITH_LABEL)
    return {*filter(has_identifier, people), *(text for text in rare if not is_about_nobody(text))}


def for_a_question(people: Mapping[str, int]) -> SeenValues:
    """The commonest first. Even the auditor's screen, which may be copied, has no identifier."""
    shown = {
        FREE_TEXT if has_identifier(text) or (n == 1 and looks_personal(text)) else tidy(text): None
        for text, n in sorted(people.items(), key=lambda pair: (-pair[1], pair[0]))
    }
    return SeenValues([*shown][:MOST_VALUES], private={*map(tidy, withheld(people))})


def changed_words(runs: Sequence[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Of a text, only what an edit changed."""
    return [(text if changed or not text.strip() else " … ", changed) for text, changed in runs]


# People


def persons(
    tally: Tally, code: np.ndarray, size: int, rows: np.ndarray | None = None
) -> np.ndarray:
    """The different people who have each of `size` codes, where each row of the Tally has one or
    -1, and `rows` applications. Past a few hundred, repeats are not taken off."""
    rows = tally.count if rows is None else rows
    found = np.bincount(code[code >= 0], rows[code >= 0], size).astype(np.int64)
    few = np.append(found < 500, False)[code] & (rows > 0)
    if (again := tally.repeats) and few.any():
        again = again[few[again.row]]
        twice = pd.DataFrame({"who": again.person, "code": code[again.row]}).duplicated().to_numpy()
        found = np.maximum(found - np.bincount(code[again.row[twice]], minlength=size), found > 0)
    return found


def with_results(tally: Tally) -> np.ndarray:
    """How many of each row have any of the tool's results."""
    names = [
        name
        for name in tally.facts
        if name in ("decision", "above_median", "tier") or name.startswith(STAGE)
    ]
    each = [tally.count * (codes(tally.facts[name]) != UNKNOWN) for name in names]
    each += [tally.people()] if tally.scores else []
    if (rows := tally.rows) and rows.amount:
        each.append(np.bincount(rows.cell, rows.sample.count * rows.amount.known, len(tally.count)))
    return np.max(each, axis=0).astype(np.int64) if each else tally.count


# Jobs, employers and periods

_ALL_SMALL = "(those with under ten people, merged)"
_WITH_SMALLER = " (merged with those of under ten people)"


def is_merged(part: str) -> bool:
    return _ALL_SMALL in part or _WITH_SMALLER in part


def on_merging(parts: Iterable[str], noun: str) -> str:
    """For the reader, if any of these parts is merged."""
    said = (
        f"Any {noun} with under ten people is not named, so that no one's result can be read off. "
        "They are shown as one, with the next smallest too if they are under ten together."
    )
    return said if any(map(is_merged, parts)) else ""


def is_a_mixture(part: str) -> bool:
    """It is only small parts, whose people are not alike, so it can establish nothing."""
    return part.startswith(_ALL_SMALL)


def shown_parts(tally: Tally, by: "str | pd.Series[str]") -> "pd.Series[str]":
    """Each row's part as it is shown. Those with under ten people are one part, with the next
    smallest too if they are under ten together. They are not named, since a name can be a person's.

    Jobs that belong to single employers are merged within each, or else an employer less its other
    jobs would show the small one.
    """
    parts = tally.facts[by] if isinstance(by, str) else by
    names = [*parts.cat.categories, None]
    code = codes(parts).astype(int) % len(names)
    rows = with_results(tally)
    telling = np.bincount(code, rows, len(names)) > 0  # or else only its head count is shown
    people = persons(tally, code, len(names), np.where(telling[code], rows, tally.count))
    small = (people < FEWEST_IN_PART) & (np.bincount(code, minlength=len(names)) > 0)
    if not small.any():
        return parts
    nested = isinstance(by, str) and by == "stratum" and "employer" in tally.facts
    owners = shown_parts(tally, "employer") if nested else None
    block, shown = _blocks(code, owners, len(names)), np.array(names, dtype=object)
    for number in np.unique(block[small]):
        merged = small & (block == number)
        large = [i for i in np.flatnonzero((block == number) & ~small & telling) if names[i]]
        name = _ALL_SMALL
        if owners is not None and len({*block[code]}) > 1:
            name += f", at {owners[merged[code]].iloc[0]}"
        if large and persons(tally, merged[code] - 1, 1, rows)[0] < FEWEST_IN_PART:
            merged[host := min(large, key=lambda i: people[i])] = True
            name = f"{names[host]}{_WITH_SMALLER}"
        shown[merged] = name
    order = dict.fromkeys([*filter(None, shown[~small]), *shown[small]])
    return pd.Series(pd.Categorical(shown, [*order])[code])


def merged_parts(shown: Mapping[str, Tally], fact: str) -> dict[str, Tally]:
    """The true parts that are not shown by themselves. A combined figure holds each equal."""
    merged = (own for name, own in shown.items() if is_merged(name))
    return {name: part for own in merged for name, part in own.split(fact).items()}


def _blocks(code: np.ndarray, owners: "pd.Series[str] | None", size: int) -> np.ndarray:
    """A number for each set of parts that share no owner with the others."""
    if owners is None:
        return np.zeros(size, dtype=int)
    nodes = size + len(owners.cat.categories)
    links = np.ones(len(code)), (code, size + codes(owners).astype(int))
    graph = scipy.sparse.coo_array(links, shape=(nodes, nodes))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1][:size]


# Scores and amounts


def exposing(member: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Which sums must go, so that no adding and subtracting of the rest leaves one or two people's.

    `member` has a row for each published sum and a column for each kind of person, of whom there
    are `people`. A kind can be isolated if its own row is a combination of the sums' rows. Then
    the part of any vector that they leave unexplained is 0 there. For two lone people whose
    difference can be isolated, it is in one proportion whatever the vector.
    """
    gone = np.zeros(len(member), dtype=bool)
    few = np.flatnonzero((people > 0) & (people < FEWEST_APART))
    probes = np.random.default_rng(0).normal(size=(len(people), 2)) * (people > 0)[:, None]
    while len(few) and len(kept := np.flatnonzero(~gone)):
        sums = scipy.sparse.csr_array(member[kept] * (people > 0), dtype=float)
        inverse = np.linalg.pinv((sums @ sums.T).toarray(), rcond=1e-11, hermitian=True)
        left = (probes - sums.T @ (inverse @ (sums @ probes)))[few]
        alone = np.abs(left).max(axis=1) < 1e-7
        lone = ~alone & (people[few] == 1)
        slope = np.arctan(left[lone, 0] / left[lone, 1])
        order = np.argsort(slope)
        twins = np.flatnonzero(np.diff(slope[order]) < 1e-9)
        targets = [sums[:, [kind]].toarray()[:, 0] for kind in few[alone]]
        for a, b in zip(order[twins], order[twins + 1], strict=True):
            weights = left[lone][[b, a], 0] * [1, -1]
            targets.append(sums[:, few[lone][[a, b]]] @ (weights / np.abs(weights).max()))
        if not targets:
            break
        size = sums @ people
        for target in targets:  # of the sums that it takes, the one of fewest people goes
            used = np.abs(inverse @ target)
            gone[kept[np.argmin(np.where(used > 1e-6 * used.max(), size, np.inf))]] = True
    return gone


def exposing_groups(
    tally: Tally,
    by: Sequence[Sequence[str]],
    among: Sequence[np.ndarray],
    cell: np.ndarray,
    count: np.ndarray,
    fewest: int,
) -> list[np.ndarray]:
    """For each grouping, which of its groups' exact means would show someone's value.

    Means are given for each group of `fewest` people or more, `among` each of some sets of rows.
    Each row has its `cell` of the Tally and its `count`.
    """
    groups = [group_codes(tally, names).astype(int) for names in by]
    whole = distinct(groups)[0]
    kind, example = distinct([whole[cell], *(own * 1 for own in among)])
    people = np.bincount(kind, count)
    once = persons(tally, whole, int(whole.max()) + 1, np.bincount(cell, count, len(whole)))
    people = np.minimum(people, once[whole[cell[example]]])
    sizes = [int(np.prod([len(tally.groups[n].cat.categories) for n in names])) for names in by]
    tables = [
        (own[cell[example]] == np.arange(size)[:, None]) & rows[example]
        for rows in among
        for own, size in zip(groups, sizes, strict=True)
    ]
    member = np.concatenate(tables)
    shown = np.flatnonzero(member @ people >= fewest)
    gone = np.zeros(len(member), dtype=bool)
    gone[shown] = exposing(member[shown], people)
    return np.split(gone.reshape(len(among), -1).any(axis=0), np.cumsum(sizes)[:-1])


def rounding_step(spread: float, people: int) -> float:
    """A mean of these people that is rounded to this leaves their sum open by about the spread of
    the values. It is 1, 2 or 5 times a power of ten."""
    least = spread / people
    power = 10.0 ** np.floor(np.log10(least))
    return float(f"{next(k for k in (1, 2, 5, 10) if k * power >= least) * power:.1g}")


# The public summary


def posted_attributes(audit: Audit) -> list[str]:
    """Those that the framework requires, or with none required lists; and `report.publish`."""
    listed = audit.framework.attributes
    required = [name for name, own in listed.items() if own.required] or listed or audit.attributes
    return [name for name in audit.attributes if name in (*required, *audit.report.publish)]


# SeenValues in the bundle's audit file

HIDDEN, HASHED = "hidden:", "sha256:"
"""How such a value starts. Earlier releases wrote the second, which anyone could guess."""


def secret_of(files: Iterable[Path]) -> bytes:
    """A key that takes the data files themselves, and not only their fingerprints, to make."""

    def salted(path: Path) -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.sha256(HIDDEN.encode())).digest()

    return b"".join(sorted(map(salted, files)))


def hidden(value: str, secret: bytes) -> str:
    return HIDDEN + hmac.digest(secret, key(value).encode(), "sha256").hex()[:32]
