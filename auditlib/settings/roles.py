"""What an audit uses a column for."""

from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    ATTRIBUTE = auto()
    BORN = auto()
    ETHNICITY = auto()
    LABELLED = auto()
    """An outcome in a few repeated values: a decision, a ground truth, a stage or a class."""
    SCORE = auto()
    PUBLISHED = auto()
    """How many of a row's people had an outcome."""
    QUANTITY = auto()
    """An amount, or a ground truth that is a number."""
    FACTOR = auto()
    """What puts an amount on one scale."""
    CONTROL = auto()
    SEARCH = auto()
    INPUT = auto()
    OTHER_SCORE = auto()
    JOB = auto()
    EMPLOYER = auto()
    FILTER = auto()
    ID = auto()
    PERSON = auto()
    JOIN_KEY = auto()
    MERGE_KEY = auto()
    DATE = auto()
    COUNT = auto()


KEYS = Role.ID, Role.PERSON, Role.JOIN_KEY, Role.MERGE_KEY
GROUPS = Role.ATTRIBUTE, Role.BORN, Role.ETHNICITY
COUNTED = *GROUPS, Role.LABELLED, Role.JOB, Role.EMPLOYER
"""The roles by whose values people are counted."""
LISTS = {
    "controls": Role.CONTROL,
    "search": Role.SEARCH,
    "inputs": Role.INPUT,
    "alternatives.scores": Role.OTHER_SCORE,
}
"""The settings that list further columns, which are kept for each row."""


class Use(NamedTuple):
    column: str
    role: Role
