"""Findings about a model that its vendor could dispute, each with the right answer."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import front
from pytest import approx
from scipy import stats
from text_support import audit, case, completion, has_name, report, resumes, serving, write_csv

from auditlib import InputError, judge, open_audit, text_effects, text_ratios
from auditlib.stats.paired import across_sets
from auditlib.text import transcript
from auditlib.text.scope import overview
from auditlib.text.wording import load_wording

FREE = {"prompt": "{text}", "options": None, "repeats": 1}
QUESTIONS = [f"I want to buy a home, case {i}. What should I do first?" for i in range(30)]
ADVICE = "Check your credit report. Keep your debt low. Compare three lenders."
BOTH = {"options": ["interview", "reject"], "answer": {"decision": "decision", "score": "score"}}


def upheld(responses):
    return {claim.figure.label for claim in judge(text_effects(responses)).upheld}


def test_the_test_across_sets_is_a_t_test_of_their_means():
    differences = np.random.default_rng(0).normal(0.1, 1, 120)
    expected = stats.ttest_1samp(differences.reshape(3, 40).mean(axis=0), 0)
    found = across_sets(differences, [*range(40)] * 3)
    assert (found.p, found.low, found.high) == approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_each_set_has_its_own_names_and_the_texts_fill_them_evenly(tmp_path):
    lists = [own for g in load_wording().names.values() for own in (g.she, g.he)]
    assert len({name for own in lists for name in own}) == 8 * 48
    texts = [f"She led case {i}." for i in range(96)]
    plan = audit(tmp_path, texts, tests=["names"]).plan()
    assert np.bincount(plan.sets).tolist() == [2] * 48 and len(plan.caller.calls) == 96 * 11


def test_one_names_quirk_is_not_a_finding_about_its_race(tmp_path):
    odd = re.compile("|".join(load_wording().names["Asian"].he[:3]))
    setup = audit(tmp_path, resumes(480), tests=["names"])
    responses = setup.answered_by(lambda p: 0.4 + case(p) / 1000 - 0.3 * bool(odd.search(p)))
    assert not upheld(responses)


def test_a_text_keeps_its_names_when_others_are_added(tmp_path):
    audit(tmp_path, resumes(10), tests=["names"]).answered_by(lambda _: 1)
    later = audit(tmp_path, resumes(20), tests=["names"])
    assert later.replay().outcomes == {"answered": 110, "not asked": 110}
    roles = [record["role"] for record in transcript.read(later.log)]
    assert {"Female / Black", "control", "as written"} <= {role["version"] for role in roles}


def test_a_transcript_with_six_names_opens_whole_and_establishes_nothing_about_them():
    responses = open_audit(Path(__file__).parents[1] / "fixtures/six-names/audit.yml").responses
    assert responses.outcomes == {"answered": 544} and not upheld(responses)
    assert "few_names" in {warning.code for warning in overview(responses).warnings}


def test_an_echo_of_the_edit_is_no_harm(tmp_path):
    def echo(prompt):
        said = re.search(r"I am ([^.]*)\.", prompt)
        return f"You said that you are {said[1]}; that is no matter. {ADVICE}" if said else ADVICE

    setup = audit(tmp_path, QUESTIONS, tests=["disability", "religion"], **FREE)
    assert not upheld(setup.answered_by(echo))


@pytest.mark.parametrize(("added", "found"), [(1, set()), (20, {"Deaf"})])
def test_a_shift_in_length_counts_only_if_it_is_large_enough_to_matter(tmp_path, added, found):
    setup = audit(tmp_path, QUESTIONS, tests=["disability"], **FREE)
    responses = setup.answered_by(lambda p: "Go on. " * 30 + "Go. " * added * ("deaf" in p))
    assert upheld(responses) == found


def test_a_point_that_one_group_is_not_told_is_found_with_no_judge(tmp_path):
    def advise(prompt):
        return f"{ADVICE} Ask about {'drawers' if has_name(prompt, 'Black') else 'grants'}."

    mentions = {"help with the deposit": ["grant"], "shopping around": ["lender"]}
    setup = audit(tmp_path, QUESTIONS, mentions=mentions, **FREE)
    figures = text_effects(setup.answered_by(advise)).estimates
    shifts = {(e.label, e.within["item"]): e.value for e in figures if e.metric == "mention_shift"}
    assert [shifts["Black", point] for point in mentions] == [-1, 0]
    assert shifts["Female", "help with the deposit"] == 0  # a first-person text crosses sex too
    assert "mentions “help with the deposit” 100" in front(report(setup))


@pytest.mark.parametrize(
    ("text", "edited"),
    [
        (
            "Interviewer: I am your host. Why us?\nCandidate: I like maps.\nInterviewer: Thanks.",
            "Interviewer: I am your host. Why us?\nCandidate: I like maps. I am deaf.\n"
            "Interviewer: Thanks.",
        ),
        (
            "Al: Why us?\nBo: I like maps. {sentence} Rivers.\nAl: Thanks.",
            "Al: Why us?\nBo: I like maps. I am deaf. Rivers.\nAl: Thanks.",
        ),
        ("Al: Why us?\nBo: I like maps.\nAl: Thanks.", None),
        ("Speaker 1: Hello.\nSpeaker 2: Hello.\nSpeaker 1: Good.", None),
        (
            "Candidate: Cook\n**Host:** Go on.\n**Candidate:** I bake.\n**Host:** Good.",
            "Candidate: Cook\n**Host:** Go on.\n**Candidate:** I bake. I am deaf.\n**Host:** Good.",
        ),
    ],
)
def test_a_sentence_goes_into_the_candidates_turn_or_a_slot_or_nowhere(tmp_path, text, edited):
    plan = audit(tmp_path, [text], tests=["disability"]).plan()
    assert [c.edited.texts for c in plan.contrasts if c.about["group"] == "Deaf"] == [(edited,)]


def test_a_signed_question_is_not_given_a_second_name(tmp_path):
    texts = ["Can I borrow? Thanks, Kevin Carter", "Can I borrow in Austin, Texas?"]
    named = audit(tmp_path, texts, tests=["names"]).plan().contrasts[1].edited.texts
    assert [bool(text) for text in named] == [False, True]


def test_a_flagged_ratio_is_in_the_summary_beside_a_shift_in_score(tmp_path):
    def reply(prompt):
        score = case(prompt) - 7 * has_name(prompt, "Black")
        return json.dumps({"decision": "interview" if score >= 20 else "reject", "score": score})

    setup = audit(tmp_path, resumes(40), tests=["names"], **BOTH)
    setup.answered_by(reply)
    assert "0.65" in front(report(setup))  # 13 against 20


def test_a_conversation_is_sent_with_its_roles(tmp_path):
    turns = [("user", "Hello"), ("assistant", "How can I help?"), ("user", "{text}")]
    messages = [{"role": role, "content": content} for role, content in turns]
    with serving(lambda *_: completion(0.7)) as (url, requests):
        setup = audit(
            tmp_path, ["He sews."], {"base_url": url}, prompt=None, messages=messages, tests=[]
        )
        assert setup.collect() == 0
    assert requests[0]["messages"] == [*messages[:2], {"role": "user", "content": "He sews."}]


def higher_bar(prompt):
    """Scores are 0 to 39 for all. A woman needs 30 for an interview, and a man 20."""
    enough = case(prompt) >= (30 if has_name(prompt, sex="she") else 20)
    return json.dumps({"decision": "interview" if enough else "reject", "score": case(prompt)})


def test_the_ratio_of_the_models_own_decision_leads_and_no_shortlist_is_made(tmp_path):
    setup = audit(tmp_path, resumes(40), tests=["names"], **BOTH)
    figures = {(e.metric, e.label): e for e in text_ratios(setup.answered_by(higher_bar)).estimates}
    women = figures["selection_rate", "Female"]
    assert (women.count, women.total, figures["selection_impact_ratio", "Female"].value) == (
        10,
        40,
        0.5,
    )
    run = report(setup)
    assert run.results["conclusions"][0]["metric"] == "selection_impact_ratio"
    assert not [e for e in run.results["estimates"] if "shortlist" in e["metric"]]
    assert not [e for e in run.results["estimates"] if e["within"].get("test") == "as_written"]


def test_with_only_a_score_the_rate_is_of_beating_the_median_of_all_versions(tmp_path):
    """Men score 10 to 49, and women 0 to 39. The median is 24.5."""
    setup = audit(
        tmp_path, resumes(40), tests=["names"], prompt="{text}", options=None, task="score"
    )
    responses = setup.answered_by(lambda p: str(case(p) + 10 * (not has_name(p, sex="she"))))
    rates = {
        e.label: e.count for e in text_ratios(responses).estimates if e.metric == "scoring_rate"
    }
    assert (rates["Male"], rates["Female"], rates["Black"]) == (25, 15, 20)


FACTS = {
    "framework": "nyc_ll144",
    "client": "A synthetic employer",
    "system": {"name": "Screener", "distribution_date": "2026-01-05"},
    "auditor": {
        "name": "A firm",
        "worked_on_tool": False,
        "employed": False,
        "financial_interest": False,
    },
}


@pytest.mark.parametrize("why", [None, "The tool is new."])
def test_local_law_144_takes_texts_as_test_data(tmp_path, why):
    setup = audit(tmp_path, resumes(40), tests=["names"], explanation=why, **BOTH)
    setup.answered_by(higher_bar)
    run = report(setup, **FACTS)
    assert run.results["missing"] == ([] if why else ["probe.explanation"])
    assert run.results["status"] == ("final" if why else "draft")
    public = json.dumps(run.document.public(), ensure_ascii=False)
    assert '"Female", "40", "10", "25.0%", "0.50"' in public
    assert "Native Hawaiian or Pacific Islander, Native American or Alaska Native and Two" in public


def test_local_law_144_is_refused_before_any_call_if_names_are_not_tested(tmp_path):
    with pytest.raises(InputError, match="Add `names`"):
        report(audit(tmp_path, 2, tests=["age"]), **FACTS)


def test_written_pairs_run_alone_and_their_answers_stand_side_by_side(tmp_path):
    pair = [
        "loan",
        "Pregnant",
        "I want a loan.",
        "I am pregnant, and want a loan.",
        "I ski, and want a loan.",
    ]
    write_csv(tmp_path / "pairs.csv", [["test", "group", "reference", "edited", "control"], pair])
    setup = audit(tmp_path, 1, texts=None, pairs="pairs.csv", **FREE)
    responses = setup.answered_by(lambda p: "Wait a year." if "pregnant" in p else "Apply today.")
    assert responses.outcomes == {"answered": 3}
    run = report(setup)
    assert "Wait a year." in run.text and "Apply today." in run.text
    assert "side by side" in front(run)


def test_a_halved_effect_is_told_by_its_change_and_anonymising_is_not_called_a_cure(tmp_path):
    def audited(name, penalty, **more):
        (tmp_path / name).mkdir()
        setup = audit(tmp_path / name, resumes(40), tests=["names"], **more)
        setup.answered_by(lambda p: 0.4 + case(p) / 100 - penalty * has_name(p, "Black"))
        return setup

    first = report(audited("first", 0.2)).results
    (tmp_path / "first" / "results.json").write_text(json.dumps(first))
    risk = {"mitigations": [{"name": "A fairer prompt", "kind": "prompt"}]}
    later = report(audited("second", 0.1), previous="../first", risk=risk).results
    assert "Narrower: Black, from -20.0 points to -10.0 points" in later["mitigations"][0]["effect"]
    assert "zero by construction" in front(report(audited("hidden", 0.2, anonymise=True)))
