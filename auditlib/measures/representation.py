"""Whom does the data represent?"""

from collections.abc import Mapping
from math import fsum

import numpy as np

from auditlib.arguments import checked
from auditlib.errors import InputError
from auditlib.intake.labels import GroupReader
from auditlib.measures.clustering import clustering
from auditlib.results import words as w
from auditlib.results.exhibits import GROUP, Table, by_group, column_of, interval_of
from auditlib.results.figures import Estimate, Group, Metric, declare
from auditlib.results.result import Section
from auditlib.settings.columns import Attribute
from auditlib.settings.framework import Characteristic
from auditlib.stats.intervals import wilson
from auditlib.tally import Tally, group_sums

_TABLE = "Representation"
IN_DATA = declare(Metric("data_share", "Share of the data", "share", table=_TABLE))
IN_POPULATION = declare(
    Metric("population_share", "Share of the population", "share", table=_TABLE)
)


@checked
def representation(
    tally: Tally, shares: Mapping[str, Mapping[str, float]], *, source: str = ""
) -> Section:
    """Each group's share of the people whose group is known, beside its share of a population.

    >>> figures = auditlib.representation(tally, {"sex": {"Female": 0.47}}).to_frame()
    >>> figures[figures.group == "Female"].value.tolist()
    [0.5, 0.47]
    """
    estimates: list[Estimate] = []
    for name, given in shares.items():
        [sums] = group_sums(tally, [name], tally.count)
        labels = list(tally.groups[name].cat.categories)
        if min(given.values(), default=0) < 0 or fsum(given.values()) > 1.02:
            raise InputError(
                f"The shares of `{name}` must be such as 0.47, and add up to 1 or less."
            )
        reader = GroupReader(name, Attribute(column=name), Characteristic())
        population = reader.relabelled(given, labels)
        counts = dict.fromkeys([*labels, *population], 0)
        counts.update(zip(labels, sums[:-1].tolist(), strict=True))
        total = sum(counts.values())
        # A person is in the same group each time, so their repeats add nothing: rho is 1.
        known = tally.count * tally.groups[name].notna().to_numpy()
        [effect] = clustering(tally, known, known).effects(tally, (), np.array([total]))
        for label, x in counts.items() if total else ():
            group: Group = {name: label}
            interval = map(float, wilson(x / effect, total / effect))
            estimates.append(IN_DATA(group, {}, x / total, *interval, x, total))
            estimates.append(IN_POPULATION(group, {}, population.get(label)))
    columns = [GROUP, column_of(IN_DATA, "Number", "count", w.number), column_of(IN_DATA)]
    columns += [interval_of(IN_DATA), column_of(IN_POPULATION)]
    caption = "Each group's share of the data and of the reference population"
    note = "Shares are of those whose group is known. The population's source: "
    note += f"{source or 'not stated'}."
    return Section([Table(caption, by_group(estimates), columns, note)], estimates)
