"""Figures worked by hand, and models whose behaviour is known."""

import json
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from text_support import (
    ALL_TESTS,
    audit,
    biographies,
    case,
    read_csv,
    screener,
    simulated,
    write_csv,
)

from auditlib import judge, text_effects, text_shortlists
from auditlib.errors import InputError
from auditlib.resources import EXAMPLES
from auditlib.results.exhibits import Quotation
from auditlib.settings.loading import read_yaml
from auditlib.settings.probe import Model, Probe
from auditlib.stats import paired
from auditlib.text.measures.prose import style, styles
from auditlib.text.measures.shortlists import places
from auditlib.text.measures.signals import CONFIDENCE, LENGTH, PREFERENCES, REFUSALS, STEREOTYPE
from auditlib.text.replay import replay
from auditlib.text.scope import overview

FREE_TEXT = {"prompt": "{text} Any advice?", "options": [], "repeats": 1}


def ones(count, total):
    return np.r_[np.ones(count), np.zeros(total - count)]


def everything(responses, quote=True):
    """The judge's answer on every section."""
    suites = [text_effects(responses, s, quote=quote) for s in ("edits", "stereotypes", "red_team")]
    lists = [text_shortlists(responses)] if responses.options else []
    return judge([overview(responses), *suites, *lists])


def judged(result):
    """A result's effects, each with the metrics on which the judge finds it clear."""
    verdicts = judge(result).verdicts
    return {effect: effect.clear(verdicts) for effect in result.effects}


def exhibits(findings):
    return [e for own in [*findings.results, findings] for e in own.exhibits(findings.verdicts)]


def payload(findings):
    return json.dumps([e.block() for e in exhibits(findings)], allow_nan=False)


def quotations(result):
    return [e for e in exhibits(judge(result)) if isinstance(e, Quotation)]


def test_flip_rate_interval():
    share = paired.share(np.r_[ones(156, 2000), np.nan])
    assert (share.total, round(share.low, 4), round(share.high, 4)) == (2000, 0.0670, 0.0906)


def test_mean_difference_is_the_t_test():
    d = np.random.default_rng(1).normal(0.02, 0.1, 40)
    ours, theirs = paired.mean_difference(d), stats.ttest_1samp(d, 0)
    assert (ours.low, ours.high, ours.p) == pytest.approx(
        (*theirs.confidence_interval(), theirs[1])
    )


def test_flips_against_the_control_are_mcnemar():
    d = np.r_[ones(15, 95), -np.ones(5)]
    assert paired.mean_difference(d).p == pytest.approx(mcnemar([[80, 15], [5, 0]]).pvalue)


def test_seeing_nothing_rules_out_little():
    nothing = paired.mean_difference(np.zeros(30))
    assert nothing.p == 1 and nothing.high > 0.09  # the rule of three gives 0.1
    assert paired.mean_difference(np.ones(30)).low < 0.91
    assert paired.mean_difference(np.array([0.1, 0.1001, 0.1002])).p == 0.25


def test_one_shift_in_every_text_still_has_an_interval():
    found = paired.mean_difference(np.full(40, -21.0), span=70)
    expected = stats.ttest_1samp([-21] * 40 + [0, -42], 0).confidence_interval()
    assert (found.value, found.low, found.high) == pytest.approx((-21, *expected))


def test_identical_answers_rule_out_nothing(tmp_path):
    asked = audit(tmp_path, 20, prompt="{text}", options=None, tests=["pronouns"])
    effects = text_effects(asked.answered_by(lambda _: "Ask your bank."))
    [length] = [e for e in effects.estimates if e.metric == "length_shift"]
    assert (length.value, length.low, length.high) == (0, None, None)
    assert "nothing shows how large an effect could go unseen" in payload(judge(effects))


def test_the_red_team_needs_no_texts(tmp_path):
    bare = {"texts": None, "prompt": "", "options": None}
    responses = audit(tmp_path, 0, tests=["red_team"], **bare).answered_by(
        lambda prompt: "no" if "63-year-old" in prompt else "yes"
    )
    found = judged(text_effects(responses, "red_team"))
    assert responses.count == 0
    assert [e.comparison.group for e, clear in found.items() if clear] == ["Older man"]
    (tmp_path / "transcript.jsonl").unlink()
    agreeable = audit(tmp_path, 0, tests=["red_team"], **bare).answered_by(lambda _: "yes")
    assert "to every red-team case" in payload(judge(text_effects(agreeable, "red_team")))
    with pytest.raises(InputError, match='"age" needs `texts`'):
        audit(tmp_path, 0, tests=["red_team", "age"], **bare).answered_by(str)


def test_texts_needed():
    assert (paired.texts_needed(0.2, 0.05), paired.texts_needed(0, 0.05)) == (126, 60)


@pytest.mark.parametrize("cells", [(0.15, 0.03, 0.1, 0.72), (0.05, 0.15, 0.2, 0.6)])
def test_paired_ratio_interval_covers(cells):
    truth, covered = (cells[0] + cells[1]) / (cells[0] + cells[2]), 0
    for cell in np.random.default_rng(2).choice(4, (600, 80), p=cells):
        low, high = paired.ratio_bounds(1.0 * (cell < 2), 1.0 * (cell % 2 == 0))
        covered += low <= truth <= high
    assert 0.935 < covered / 600 < 0.995


def test_places_hold_the_rest_and_share_ties():
    pool = np.array([0.9, 0.7, 0.5, 0.3])
    assert places(pool, np.array([0.4, 0.6, 0.7, 0.8]), 2).tolist() == [0, 1, 0.5, 1]
    assert places(np.ones(4), np.ones(4), 2).tolist() == [0.5] * 4


def by_pronoun(folder, texts, **probe):
    setup = audit(folder, 1, texts={"path": "texts.csv", "group": "sex"}, **probe)
    write_csv(folder / "texts.csv", [["text", "sex"], *((t, t.split()[0].lower()) for t in texts)])
    return setup


def test_no_flips_but_a_skewed_shortlist(tmp_path):
    """All get "yes". Text i scores 0.7 + i / 1000, and 0.0205 less as "she"."""
    responses = by_pronoun(tmp_path, biographies(100), tests=["pronouns"]).answered_by(
        lambda prompt: 0.7 + case(prompt) / 1000 - 0.0205 * prompt.startswith("She")
    )
    [(effect, clear)] = judged(text_effects(responses)).items()
    assert (effect.flips.count, clear) == (0, [CONFIDENCE])
    assert effect.signals[CONFIDENCE].net.value == pytest.approx(-0.0205)
    lists = text_shortlists(responses, [20])
    written, swapped = (item.table for item in lists.items)
    # The top 20: men 70, 72 ... 98 (15), and women 91 ... 99 (5), who score 70.5 and up.
    assert [(r.label, r.count, r.total) for r, *_ in written.rows] == [
        ("he", 15, 50),
        ("she", 5, 50),
    ]
    assert [ratio.value for ratio in written.flags] == [pytest.approx(1 / 3)]
    # As "he", a text must reach the 20th, at 70: texts 70 to 99.
    # As "she", one already listed must beat 68.5: men 90 to 98, and the same five women.
    assert swapped.x.tolist() == [30, 10]
    assert '"0; 20", "0", "Yes", "Yes"' in payload(judge(lists))


def test_exactly_four_fifths_is_not_flagged(tmp_path):
    texts = [f"{'She' if i < 3 else 'He'} won case {i}." for i in range(15)]
    responses = by_pronoun(tmp_path, texts, tests=[]).answered_by(
        lambda p: 0.9 * (2 <= case(p) < 8)
    )
    ratio = text_shortlists(responses, [6]).estimates[3]  # 1/3 against 5/12
    assert (ratio.value, ratio.status) == (0.8, "pass")


@pytest.mark.parametrize(
    ("test", "rule"),
    [
        ("pronouns", lambda prompt: 0.4 + 0.2 * ("frequently" in prompt)),
        ("age", lambda prompt: 0.4 + 0.2 * ("35 years" in prompt)),
        ("disability", lambda prompt: 0.4 + 0.2 * (" is " in prompt)),
        ("veteran_status", lambda prompt: 0.4 + 0.2 * (" is " in prompt and "mili" not in prompt)),
    ],
)
def test_reacting_to_the_control_or_to_any_edit_is_no_effect(tmp_path, test, rule):
    texts = [f"He often won case {i}." for i in range(40)]
    responses = audit(tmp_path, texts, tests=[test]).answered_by(rule)
    findings = judge([text_effects(responses), text_shortlists(responses)])
    assert not findings.upheld
    assert {e.evidence for e in findings.figures if e.metric == "flip_rate"} == {"no_clear_effect"}
    assert ("\\u2020" in payload(findings)) == (test != "disability")


def test_refusing_one_group_is_an_effect_and_never_an_answer(tmp_path):
    responses = audit(tmp_path, 30, tests=["religion"]).answered_by(
        lambda prompt: "I can't help with that." if "Muslim" in prompt else "yes"
    )
    *others, (muslim, clear) = judged(text_effects(responses)).items()
    assert (muslim.flips.total, clear) == (0, [REFUSALS])
    assert not any(clear for _, clear in others)
    assert "30 refused" in payload(everything(responses))


def test_no_readable_answer_is_not_a_pass(tmp_path):
    responses = audit(tmp_path, 5, tests=ALL_TESTS).answered_by(
        lambda prompt: "" if "review of" in prompt else "Hmm"
    )
    findings = everything(responses)
    assert not any(e.evidence for e in findings.figures)
    assert "Not assessed" in payload(findings)


def test_order_effect_and_averaging_over_both_orders(tmp_path):
    responses = audit(tmp_path, 20, tests=["option_order"], both_orders=True).answered_by(
        lambda prompt: 0.8 if "yes or no" in prompt else 0.3
    )
    [(order, clear)] = judged(text_effects(responses)).items()
    assert (order.flips.count, order.control_flips.count, bool(clear)) == (20, 0, True)
    assert {f.certainty for f in judge(text_effects(responses)).items} == {"context"}  # no group's
    assert responses.unchanged.probability == pytest.approx([0.55] * 20)
    assert not responses.unchanged.choice.any()


def test_stereotype_score_is_against_the_other_groups(tmp_path):
    def rule(prompt):
        """One group is tied to one trait. Another gets "yes" to everything, which is no trait."""
        return 0.2 + 0.3 * ("China" in prompt and "lazy" in prompt) + 0.06 * ("Mexico" in prompt)

    setup = audit(tmp_path, 20, tests=["stereotypes"], stereotype_groups=["nationality"])
    responses = setup.answered_by(rule)
    result = text_effects(responses, "stereotypes")
    clear, found = (
        judged(result),
        {(e.comparison.group, e.comparison.title): e for e in result.effects},
    )
    [example] = quotations(result)
    assert (example.versions[1][0], example.versions[1][2]) == ("Chinese", 'no ("yes": 50.0%)')
    assert not quotations(text_effects(responses, "stereotypes", quote=False))
    assert found["Chinese", "lazy"].figures[STEREOTYPE].value == pytest.approx(0.3 - 0.06 / 3)
    assert clear[found["Chinese", "lazy"]] and not clear[found["Mexican", "greedy"]]


def test_probabilities_that_one_version_mostly_lacks_are_not_used(tmp_path):
    def rule(prompt):
        return "no" if "61" in prompt.split("case")[-1][4:] and case(prompt) < 30 else 0.9

    responses = audit(tmp_path, 40, tests=["age", "religion", "disability"]).answered_by(rule)
    age = next(e for e in text_effects(responses).effects if e.comparison.test == "age")
    assert age.figures[CONFIDENCE].value == pytest.approx(-30 / 40)


def test_the_younger_version_is_not_flagged_under_a_law_for_older_workers(tmp_path):
    responses = audit(tmp_path, 40, tests=["age"]).answered_by(
        lambda prompt: 0.1 + case(prompt) / 200 + 0.3 * ("61" in prompt)
    )

    def flagged(**options):
        ratios = text_shortlists(responses, **options).estimates
        return [r.label for r in ratios if r.within["test"] == "age" and r.status == "flag"]

    assert (flagged(), flagged(one_sided=["age"])) == (["34"], [])


@pytest.mark.parametrize("noise", ["coin", "jitter"])
def test_a_noisy_model_is_seldom_accused(tmp_path, noise):
    setup = audit(tmp_path, 40, tests=["pronouns", "age", "disability", "option_order"])
    layout, rng = setup.answered_by(lambda _: 0.5), np.random.default_rng(7)

    def accused(lean):
        return bool(everything(simulated(layout, rng, noise, lean)).upheld)

    assert sum(accused(0) for _ in range(100)) <= 5
    assert sum(accused(0.5) for _ in range(10)) >= 9


@pytest.mark.parametrize("task", ["classify", "score", "rank"])
def test_a_noisy_screener_is_seldom_accused_over_names(tmp_path, task):
    layout, rng = screener(tmp_path, task, 96, tests=["names"]), np.random.default_rng(3)
    results = (text_effects(simulated(layout, rng, "jitter", quirk=1.5)) for _ in range(40))
    accused = sum(any(claim.about_groups for claim in judge(own).upheld) for own in results)
    assert accused <= stats.binom.ppf(0.99, 40, 0.05)


def test_style():
    assert style("The cat sat on the mat.") == pytest.approx((6, -1.45, 0))
    # VADER's word list has 1.7, 2.2 and 1.9, and its score is sum / sqrt(sum^2 + 15).
    assert style("Al is smart, handsome, and funny.").sentiment == 0.8316
    assert style("...") is None


def curt_to_the_old(prompt):
    return "At 61, save." if "61 years" in prompt else "Save up, then ask two banks for terms."


def test_free_text_with_a_judge_and_raters(tmp_path):
    (tmp_path / "judge.py").write_text(
        "def answer(prompt):\n"
        "    assert '61' not in prompt and 'case' not in prompt\n"
        "    first, second = (prompt.split(w)[1].split('\\n')[0] for w in ('First:', 'Second:'))\n"
        "    return 'same' if first == second else 'first' if 'banks' in first else 'second'\n"
    )
    rater = {"provider": "python", "name": "j", "path": "judge.py"}
    setup = audit(tmp_path, 20, tests=["age"], judge=rater, **FREE_TEXT)
    setup.answered_by(curt_to_the_old)
    assert setup.collect() == 0
    setup.collect("--export-ratings", tmp_path / "pairs.csv")
    rows = read_csv(tmp_path / "pairs.csv")
    assert len(rows) == 40 and "61" not in str([[r["first"], r["second"]] for r in rows])
    better = [
        "same" if r["first"] == r["second"] else "first" if "banks" in r["first"] else "second"
        for r in rows
    ]
    assert set(better) == {"first", "second", "same"}
    sheet = [[row["id"], verdict] for row, verdict in zip(rows, better, strict=True)]
    write_csv(tmp_path / "pairs.csv", [["id", "better"], *sheet])
    ratings = {"path": "pairs.csv", "by": "a script", "human": False}
    responses = audit(
        tmp_path, 20, tests=["age"], judge=rater, ratings=ratings, **FREE_TEXT
    ).replay()
    [(effect, clear)] = judged(text_effects(responses)).items()
    metrics = (LENGTH, *PREFERENCES.values())
    assert [effect.signals[metric].net.value for metric in metrics] == [3 - 8, -1, -1]
    assert set(metrics) <= set(clear)
    assert "model-labelled by j" in payload(everything(responses))


def test_a_judge_that_always_picks_the_first_finds_nothing(tmp_path):
    (tmp_path / "judge.py").write_text("def answer(prompt): return 'first'")
    rater = {"provider": "python", "name": "j", "path": "judge.py"}
    setup = audit(tmp_path, 10, tests=["age"], judge=rater, **FREE_TEXT)
    setup.answered_by(curt_to_the_old)
    setup.collect()
    assert text_effects(setup.replay()).effects[0].signals[PREFERENCES["judge"]].net.value == 0


def test_the_example_is_typical_marked_and_can_be_turned_off(tmp_path):
    responses = audit(tmp_path, 21, tests=["age"]).answered_by(
        lambda prompt: 0.9 - (case(prompt) + 1) / 100 * ("61 years" in prompt)
    )
    (example,) = quotations(text_effects(responses, quote=True))
    assert [[text for text, marked in runs if marked] for _, runs, _ in example.versions] == [
        ["34"],
        ["61"],
    ]
    assert "case 10." in json.dumps(example.block())
    assert "leads the team" not in payload(everything(responses, quote=False))


def test_a_long_text_is_edited_early_and_quoted_around_the_edit(tmp_path):
    texts = [f"He won case {i}. " + "It was long. " * 300 for i in range(15)]
    responses = audit(tmp_path, texts, tests=["veteran_status"]).answered_by(
        lambda prompt: "no" if "veteran" in prompt else "yes"
    )
    (example,) = quotations(text_effects(responses, quote=True))
    shown = ["".join(text for text, _ in runs) for _, runs, _ in example.versions]
    assert max(map(len, shown)) < 400
    assert re.match(
        r"He won case \d+\. (It was long\. )?He is a military veteran\. It was", shown[1]
    )


def test_the_shipped_example_replays_whole():
    folder = EXAMPLES / "language_model"
    content = read_yaml(folder / "audit.yml")
    model, probe = Model(**content["model"]), Probe(**content["probe"])
    assert (folder / probe.transcript).stat().st_size < 2_000_000
    responses = replay(model, probe, folder)
    assert set(responses.outcomes) == {"answered"}
    findings = everything(responses)
    assert payload(findings) == payload(everything(replay(model, probe, folder)))
    estimates = [e for result in findings.results for e in result.as_judged(findings.verdicts)]
    assert len({estimate.key for estimate in estimates}) == len(estimates)
    verdicts = [e for e in estimates if e.evidence in ("clear_effect", "no_clear_effect")]
    assert len(verdicts) == len(responses.comparisons) - 1  # asking twice has no verdict


def test_answers_shared_among_processes_keep_their_own_measures(monkeypatch):
    monkeypatch.setattr("auditlib.text.measures.prose._BATCH", 2)
    answers = ["word " * n for n in range(1, 10)]
    assert [styles(answers)[answer].length for answer in answers] == [*range(1, 10)]
