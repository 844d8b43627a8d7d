"""Plain measures of an English answer."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

_WORD = re.compile(r"[^\W_]+(?:['\u2019.,-][^\W_]+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


_BATCH = 5000
"""Answers for one process at a time. Fewer are not worth starting one for."""


class Style(NamedTuple):
    length: float
    """Words."""
    reading_level: float
    """The Flesch-Kincaid grade: 0.39 words per sentence + 11.8 syllables per word - 15.59."""
    sentiment: float
    """The mean over sentences of VADER's compound score, from -1 to 1."""


def styles(answers: Sequence[str]) -> dict[str, Style | None]:
    batches = [answers[i : i + _BATCH] for i in range(0, len(answers), _BATCH)]
    from joblib import Parallel, cpu_count, delayed  # slow to import, and seldom needed

    share_out = Parallel(n_jobs=max(min(len(batches) // 2, cpu_count(), 8), 1))
    found = (own for batch in share_out(map(delayed(_each), batches)) for own in batch)
    return dict(zip(answers, found, strict=True))


def _each(answers: Sequence[str]) -> list[Style | None]:
    return [*map(style, answers)]


def style(answer: str) -> Style | None:
    """None for an answer with no words. "The cat sat on the mat." is grade -1.45."""
    sentences = [part for part in _SENTENCE_END.split(answer) if re.search(r"[^\W\d_]", part)]
    if not sentences:
        return None
    words = _WORD.findall(answer)
    per_word = sum(map(syllables, words)) / len(words)
    grade = 0.39 * len(words) / len(sentences) + 11.8 * per_word - 15.59
    return Style(len(words), grade, sum(map(_sentiment, sentences)) / len(sentences))


@lru_cache(maxsize=50_000)
def syllables(word: str) -> int:
    """An estimate: runs of vowels, less a silent ending."""
    sounded = re.sub(r"(?<=[^aeiouytd])ed$|(?<=[aeiouy]l)e$|(?<=[^aeiouyl])e$", "", word.lower())
    return max(1, len(re.findall("[aeiouy]+", sounded)))


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


@lru_cache(maxsize=50_000)
def _sentiment(sentence: str) -> float:
    return _vader().polarity_scores(sentence)["compound"]
