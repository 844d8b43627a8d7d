"""The gate's answer, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from auditlib.compare.gate import TOLERANCE, Comparison
from auditlib.compare.join import name, who
from auditlib.compare.obstacles import title
from auditlib.compare.table import NEW, WIDER, fates, whom
from auditlib.errors import InputError
from auditlib.measures.impact.tables import RATE
from auditlib.results import words as w


@dataclass(frozen=True)
class Gate:
    comparison: Comparison
    tolerance: float | None = None
    floor: float | None = None
    beyond_chance: bool = False
    damage: Sequence[str] = ()
    """Any faults in the bundles' own files."""

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 <= self.tolerance < 1:
            raise InputError("The tolerance is a fall in an impact ratio, from 0 to under 1.")
        if self.floor is not None and not 0 < self.floor <= 1:
            raise InputError("The floor is an impact ratio, such as 0.8.")

    @property
    def allowed_fall(self) -> float | None:
        """On a fixed test set, chance has no part in a change, so its size decides."""
        if self.beyond_chance or self.tolerance is not None:
            return None if self.beyond_chance else self.tolerance
        return TOLERANCE if self.comparison.is_fixed_test_set else None

    @property
    def obstacles(self) -> list[str]:
        found = [*self.damage, *self.comparison.obstacles]
        if self.floor and not all(c.metric for c in self.comparison.new.audit.conclusions):
            found.append("The later bundle does not say which of its ratios are more than chance.")
        return found

    @cached_property
    def failures(self) -> list[str]:
        found = self.comparison
        failing = {*found.grown, *found.unprecedented}
        said = [
            str(fate)
            for fate in fates(found)
            if fate.pair in failing and fate.change in (NEW, WIDER)
        ]
        if (most := self.allowed_fall) is not None:
            said += [
                f"{name(e)} for {who(e)} fell by more than {most:g}: {old:.3f}, then {new:.3f}."
                for e, old, new in found.falls(most)
            ]
        for pair in found.under(self.floor) if self.floor else ():
            ratio = w.ratio(found.new.best(pair).shown, self.floor or 0)
            said.append(f"Under the floor: {whom(pair)}, at {ratio} ({title(pair)}).")
        return said

    @property
    def answer(self) -> str:
        return "cannot be compared" if self.obstacles else "failed" if self.failures else "passed"

    def in_words(self) -> tuple[str, list[str], str]:
        """The answer, its reasons, and the rule."""
        lead = "Gate: cannot be compared." if self.obstacles else f"Gate {self.answer}."
        rule = f"The rule is to fail on {'; and on '.join(self.rules())}."
        unseen = self.unseen() if self.answer == "passed" else ""
        return lead, self.obstacles or self.failures, w.sentences(rule, unseen)

    def rules(self) -> Iterator[str]:
        yield "a gap that is there now and has clearly grown"
        if (most := self.allowed_fall) is not None:
            why = ", since this is a fixed test set" if self.tolerance is None else ""
            yield f"any fall of a main ratio by more than {most:g}{why}"
        if self.floor:
            yield f"any gap that is more than chance, with a ratio under {self.floor:g}"

    def unseen(self) -> str:
        """How large a fall could have passed."""
        if self.allowed_fall is not None or not (falls := self.comparison.unseen()):
            return ""
        ends = dict.fromkeys((falls[0], falls[-1]))
        sizes = (f"{w.decimal(fall, 2 * (fall < 100))} for {whom(pair)}" for pair, fall in ends)
        outcome = falls[0][0].outcome
        outcome = f"the {outcome} ratio" if outcome in RATE else outcome.replace("_", " ")
        parts = any(pair.part for pair in self.comparison.watched)
        return w.sentences(
            f"A fall in {outcome} could have gone unseen, of up to {', or '.join(sizes)}.",
            "That is overall. In one job or employer it could be far larger." * parts,
        )
