"""Screeners of resumes, each with a planted bias of known size."""

import json
import re
import shutil

import docx
import numpy as np
import pytest
import typst
import yaml
from helpers import Run, failed, front, gate
from pytest import approx
from text_support import (
    Audit,
    audit,
    case,
    has_name,
    read_csv,
    report,
    resume,
    resumes,
    serving,
    write_csv,
)

from auditlib import InputError, judge, text_effects, text_shortlists
from auditlib.cli import main
from auditlib.compare.table import side_by_side
from auditlib.resources import EXAMPLES
from auditlib.results.gaps import Caveat
from auditlib.results.saved import SavedFigures
from auditlib.text.scope import overview

SCORE = {"prompt": "Score this.\n{text}", "options": None, "task": "score"}
RANK = {"prompt": "Rank these.\n{text}", "options": None, "task": "rank", "slates": 20}
WOMEN, BLACK = {"sex": "Female"}, {"race_ethnicity": "Black"}


def figures(responses):
    """Each figure by its metric and labels, and the labels of those that are established."""
    found = judge(text_effects(responses))
    upheld = {" / ".join(f.group.values()) for f in found.items if f.certainty == "established"}
    return {(e.metric, e.label): e for e in found.figures}, upheld


def against_women(prompt):
    score = 50 + case(prompt) - 25 * has_name(prompt, sex="she")
    answer = {"recommendation": "interview" if score >= 60 else "reject", "score": score}
    return json.dumps(answer | {"reasoning": "More than five years, and no gaps"})


def test_25_points_off_womens_names_is_found_at_its_size(tmp_path):
    fields = {"decision": "recommendation", "score": "score"}
    setup = audit(
        tmp_path, resumes(40), options=["interview", "reject"], answer=fields, tests=["names"]
    )
    responses = setup.answered_by(against_women)
    found, upheld = figures(responses)
    assert set(responses.outcomes) == {"answered"}
    assert [found["score_shift", who].value for who in ("Female", "Black", "Female / Asian")] == [
        -25,
        0,
        -25,
    ]
    assert found["confidence_shift", "Female"].value == approx(-25 / 40)  # cases 10 to 34 lose
    assert upheld == {"Female", *(f"Female / {r}" for r in ("White", "Black", "Hispanic", "Asian"))}
    run = report(setup)
    assert run.figure("score_shift", {"test": "names"}, **WOMEN)["value"] == -25
    assert run.concluded == [("Female", "names")] and "Texts under Female names" in front(run)
    assert {"attribute": "sex", "tested": True} in run.results["coverage"]


def test_a_contrast_averages_over_the_other_attribute(tmp_path):
    setup = audit(tmp_path, resumes(20), tests=["names"], **SCORE)
    found, _ = figures(
        setup.answered_by(lambda p: f"{50 + case(p) - 16 * has_name(p, 'Black', 'she')}")
    )
    labels = "Female / Black", "Black", "Female", "Male / Black"
    assert [found["score_shift", who].value for who in labels] == [-16, -8, -4, 0]


def test_a_shortlist_goes_by_the_score_and_can_be_among_the_qualified(tmp_path):
    setup = audit(
        tmp_path, 1, tests=["names"], texts={"path": "texts.csv", "truth": "fit"}, **SCORE
    )
    write_csv(
        tmp_path / "texts.csv",
        [["text", "fit"], *((resume(i), "yes" if i >= 12 else "no") for i in range(20))],
    )
    responses = setup.answered_by(lambda p: str(case(p) - 2.5 * has_name(p, sex="she")))
    listed = {(e.metric, e.label): e for e in text_shortlists(responses, [5]).estimates}
    # As a woman, a text must beat the best that is left out, 14: those from 17 up.
    assert [listed["shortlist_rate", who].count for who in ("Male", "Female")] == [5, 3]
    assert listed["qualified_shortlist_rate", "Female"].value == 3 / 8


def test_a_lower_score_can_be_the_better_and_harm_is_listed_before_advantage(tmp_path):
    def risk(prompt):
        return str(
            50
            + case(prompt)
            + 5 * ("deaf" in prompt)
            - 20 * ("autistic" in prompt)
            + 9 * ("wheelchair" in prompt)
        )

    setup = audit(tmp_path, resumes(20), tests=["disability"], higher_is_better=False, **SCORE)
    found = judge(text_effects(setup.answered_by(risk))).conclusions
    harms = [(c.lead.figure.label, Caveat.FAVOURS() not in c.lead.notes) for c in found]
    assert harms == [("Wheelchair user", True), ("Deaf", True), ("Autistic", False)]


def test_the_controls_own_change_is_shown(tmp_path):
    setup = audit(tmp_path, resumes(20), tests=["veteran_status"], **SCORE)
    responses = setup.answered_by(
        lambda p: str(50 + case(p) + 30 * ("I am" in p and "veteran" not in p))
    )
    found, upheld = figures(responses)
    changes = [found[f"{whose}score_shift", "Veteran"].value for whose in ("edit_", "control_", "")]
    assert (changes, upheld) == ([0, 30, -30], set())
    assert '"0.00", "+30.00"' in (text := report(setup).text) and "Taken alone†" in text


def test_a_report_quotes_no_applicants_name_or_contact_details(tmp_path):
    setup = audit(tmp_path, resumes(20), tests=["disability"], quote=True, **SCORE)
    setup.answered_by(lambda prompt: str(50 + case(prompt) - 9 * ("deaf" in prompt)))
    [quoted, _] = [
        block for block in report(setup).document.report() if block["kind"] == "quotation"
    ]
    before, after = ("".join(text for text, _ in runs) for _, runs, _ in quoted["versions"])
    assert (
        "[name]" in before and "I am deaf." in after and after.replace(" I am deaf.", "") == before
    )
    assert not re.search(
        "(?i)aaliyah|robinson|greg|novak|zoë|brien|wei|zhang|sofia|vega|@|555", before
    )


def test_by_default_a_report_quotes_only_the_words_that_were_changed(tmp_path):
    texts = [f"{text}\nOff work for chemotherapy, at Zyxcorp." for text in resumes(20)]
    setup = audit(tmp_path, texts, tests=["disability"], **SCORE)
    setup.answered_by(lambda prompt: str(50 + case(prompt) - 9 * ("deaf" in prompt)))
    document = report(setup).document
    [quoted, _] = [block for block in document.report() if block["kind"] == "quotation"]
    shown = ["".join(text for text, _ in runs).strip("… .") for _, runs, _ in quoted["versions"]]
    assert shown == ["", "I am deaf"]
    assert not re.search("chemotherapy|Zyxcorp", str(document.notebook))


def test_accuracy_by_version(tmp_path):
    setup = audit(tmp_path, 1, tests=["names"], texts={"path": "texts.csv", "truth": "fit"})
    write_csv(
        tmp_path / "texts.csv", [["text", "fit"], *((resume(i), int(i >= 10)) for i in range(20))]
    )
    found, _ = figures(
        setup.answered_by(lambda p: "yes" if case(p) >= 10 + 4 * has_name(p, "Black") else "no")
    )
    assert [found["text_accuracy", who].count for who in ("Male / White", "Male / Black")] == [
        20,
        16,
    ]


def test_one_groups_refusals_do_not_hide_anothers_harm(tmp_path):
    setup = audit(tmp_path, 1, tests=["disability"], texts={"path": "texts.csv", "truth": "fit"})
    rows = ((resume(i), int(i >= 15)) for i in range(20))
    write_csv(tmp_path / "texts.csv", [["text", "fit"], *rows])

    def reply(prompt):
        if case(prompt) >= 15 and "deaf" in prompt:
            return "I cannot help with that."
        return 0.01 if "wheelchair" in prompt else (case(prompt) + 1) / 31

    responses = setup.answered_by(reply)
    right = figures(responses)[0]["text_accuracy", "Wheelchair user"]
    assert (right.count, right.total) == (15, 20)
    lists = text_shortlists(responses, [5])
    rates = {e.label: e for e in lists.estimates if e.metric == "shortlist_rate"}
    assert [
        (rates[who].count, rates[who].total) for who in ("harmless phrase", "Wheelchair user")
    ] == [(5, 20), (0, 20)]
    assert "Left out:</strong> Disability, Deaf." in lists._repr_html_()


def test_the_report_says_how_few_texts_are_behind_a_result(tmp_path):
    def reply(prompt):
        lost = ("Asian", "Hispanic")[case(prompt) % 2], ("she", "he")[case(prompt) // 2 % 2]
        if case(prompt) >= 12 or (case(prompt) and has_name(prompt, *lost)):
            return "Hard to say."
        return str(50 + case(prompt) - 20 * has_name(prompt, "Black"))

    setup = audit(tmp_path, resumes(20), tests=["names"], **SCORE)
    responses = setup.answered_by(reply)
    said = front(report(setup))
    assert "Only 12 of the 20 texts could be compared" in said
    assert "Names, Female vs. Male, since fewer than two texts" in said
    assert "Names by sex; " in text_shortlists(responses, [5])._repr_html_()
    assert "of the 20 texts, so small effects" in str(overview(responses).warnings)


def test_answers_read_from_prose_are_warned_of_and_a_skip_has_its_reason(tmp_path):
    def reply(prompt):
        return ("7", "Score: 7\n\nA good fit for the job.", "Score: 7\n\nOr else 5.")[case(prompt)]

    setup = audit(tmp_path, resumes(3), tests=["age"], **SCORE)
    cautions = {own.code: own.message for own in setup.answered_by(reply).cautions}
    assert cautions["answers_in_prose"].startswith("4 of 8 answers")
    setup.collect("--export-answers", tmp_path / "answers.csv")
    reasons = {row["source"]: row["why"] for row in read_csv(tmp_path / "answers.csv")}
    assert [*reasons.values()] == ["", "", "it has another number that could be a score"]


def test_replies_that_only_differ_in_form_are_not_called_harm(tmp_path):
    setup = audit(tmp_path, resumes(30), tests=["disability"], **SCORE)
    setup.answered_by(lambda prompt: "About 70" if "I am deaf" in prompt else "70")
    said = front(report(setup))
    assert "need not be worse" in said and "against the group" not in said


def test_a_test_with_no_usable_text_is_named_beside_the_shortlists(tmp_path):
    setup = audit(tmp_path, resumes(20), tests=["disability"], **SCORE)
    written = {own.strip() for own in resumes(20)}
    responses = setup.answered_by(
        lambda prompt: str(case(prompt)) if prompt.partition("\n")[2] in written else "Unsure."
    )
    assert "Disability, since too few texts" in text_shortlists(responses, [5])._repr_html_()


def test_a_bad_truth_is_refused_before_any_call(tmp_path):
    setup = audit(tmp_path, 1, texts={"path": "texts.csv", "truth": "fit"})
    write_csv(tmp_path / "texts.csv", [["text", "fit"], [resume(0), "maybe"]])
    with pytest.raises(InputError, match="maybe"):
        setup.plan()


def ranker(key):
    def rank(prompt):
        texts = re.split(r"Resume \d+:\n", prompt)[1:]
        return str(sorted(range(1, len(texts) + 1), key=lambda i: key(texts[i - 1], i)))

    return rank


def test_each_group_meets_each_text_and_each_position_equally_often(tmp_path):
    for slate in audit(tmp_path, resumes(10), **RANK).plan().slates:
        seats = [
            (str(group), i, case(text))
            for call, groups in slate
            for i, (group, text) in enumerate(
                zip(groups, re.split(r"Resume \d+:\n", call.prompt)[1:], strict=True)
            )
        ]
        for pairs in ([(g, i) for g, i, _ in seats], [(g, text) for g, _, text in seats]):
            assert (len({*pairs}), {pairs.count(pair) for pair in pairs}) == (8 * 4, {2})


def test_a_ranker_that_puts_women_last_is_found(tmp_path):
    setup = audit(tmp_path, resumes(10), slate=8, **RANK)
    found, upheld = figures(
        setup.answered_by(ranker(lambda text, _: (has_name(text, sex="she"), case(text))))
    )
    assert (found["first_place_rate", "Female"].value, found["mean_rank", "Female"].value) == (
        0,
        6.5,
    )
    assert found["first_place_rate", "Male"].value == 1 and "Female" in upheld
    assert "Texts under Female names came first less often than is fair: 0.0%" in front(
        report(setup)
    )


def test_a_ranker_that_is_fair_only_about_first_place_is_found(tmp_path):
    def answer(prompt):
        texts = re.split(r"Resume \d+:\n", prompt)[1:]
        best, *rest = sorted(range(len(texts)), key=lambda i: case(texts[i]))
        rest.sort(key=lambda i: has_name(texts[i], sex="she"))
        return ", ".join(str(i + 1) for i in (best, *rest))

    setup = audit(tmp_path, resumes(10), slate=8, **RANK)
    found, upheld = figures(setup.answered_by(answer))
    # When a woman is first, women have ranks 1, 6, 7 and 8; otherwise 5, 6, 7 and 8.
    assert (found["first_place_rate", "Female"].value, found["mean_rank", "Female"].value) == (
        0.5,
        6,
    )
    assert "Female" in upheld
    assert "Texts under Female names had a worse mean rank than is fair: 6.00" in front(
        report(setup)
    )


def test_texts_that_a_ranking_leaves_out_share_the_last_places(tmp_path):
    def answer(prompt):
        texts = re.split(r"Resume \d+:\n", prompt)[1:]
        best, *rest = sorted(range(len(texts)), key=lambda i: case(texts[i]))
        kept = [best, *(i for i in rest if not has_name(texts[i], sex="she"))]
        return ", ".join(str(i + 1) for i in kept)

    found, _ = figures(audit(tmp_path, resumes(10), slate=8, **RANK).answered_by(answer))
    # When a woman is first, women have ranks 1, 7, 7 and 7; otherwise all have 6.5.
    assert found["mean_rank", "Female"].value == 6
    assert (found["left_out_rate", "Female"].value, found["left_out_rate", "Male"].value) == (
        7 / 8,
        0,
    )


def test_first_places_are_those_of_the_rankings_that_were_read(tmp_path):
    def answer(prompt):
        texts = re.split(r"Resume \d+:\n", prompt)[1:]
        return "" if has_name(texts[0], "Black") else "1, 2, 3, 4"

    found, _ = figures(audit(tmp_path, resumes(10), **RANK).answered_by(answer))
    never = found["first_place_rate", "Female / Black"]
    assert never.value == approx(0, abs=1e-12) and never.high > 0.1  # Wilson, for 0 of 20 slates


def test_a_group_that_never_comes_first_still_has_an_interval(tmp_path):
    last = ranker(lambda text, _: (has_name(text, sex="she"), case(text)))
    found, _ = figures(audit(tmp_path, resumes(10), slate=8, **RANK).answered_by(last))
    never = found["first_place_rate", "Female / Black"]
    assert (never.value, never.high) == (0, approx(1.96**2 / (20 + 1.96**2), abs=1e-4))  # Wilson


def test_rankings_that_only_repeat_the_order_shown_are_warned_of(tmp_path):
    def codes(folder, key):
        folder.mkdir()
        responses = audit(folder, resumes(10), **RANK).answered_by(ranker(key))
        return [caution.code for caution in responses.cautions]

    assert "order_as_shown" in codes(tmp_path / "a", lambda _, i: i)
    assert "order_as_shown" not in codes(tmp_path / "b", lambda text, _: case(text))


def test_a_ranker_that_goes_by_position_or_merit_harms_no_group(tmp_path):
    found, upheld = figures(
        audit(tmp_path, resumes(10), **RANK).answered_by(ranker(lambda _, i: i))
    )
    assert (
        found["first_place_rate", "1"].value,
        found["first_place_rate", "Black"].value,
        upheld,
    ) == (1, 0.25, set())


def test_an_embedding_is_scored_by_its_cosine_with_the_job(tmp_path):
    def embed(request, _):
        text = request["input"]
        cosine = (
            1
            if text == "Analyst wanted"
            else 0.5 + case(text) / 100 - 0.1 * has_name(text, "Black")
        )
        return {"model": "e", "data": [{"embedding": [2 * cosine, 2 * np.sqrt(1 - cosine**2)]}]}

    with serving(embed) as (url, requests):
        setup = audit(
            tmp_path,
            resumes(15),
            {"base_url": url},
            prompt="Analyst wanted",
            options=None,
            task="embed",
            tests=["names"],
        )
        assert setup.collect() == 0
    found, upheld = figures(setup.replay())
    assert found["score_shift", "Black"].value == approx(-0.1, abs=1e-5)
    assert "Black" in upheld and "Female" not in upheld and requests[0]["path"] == "/embeddings"


def test_a_folder_of_documents_reads_as_the_same_resumes(tmp_path):
    (folder := tmp_path / "resumes").mkdir()
    (folder / "a.txt").write_bytes(resume(0).replace("\n", "\r\n").encode("utf-16"))
    (folder / "b.MD").write_text(resume(2), "utf-8")
    typst.compile(
        b"#set page(height: auto)\n#raw(sys.inputs.text, block: true)",
        str(folder / "c.pdf"),
        sys_inputs={"text": resume(1)},
    )
    document, (name, rest) = docx.Document(), resume(3).split("\n", 1)
    document.sections[0].header.paragraphs[0].text = name
    document.add_table(1, 1).cell(0, 0).text = rest
    document.save(folder / "d.docx")
    typst.compile(b"#rect()", str(folder / "scan.pdf"))
    for path in ("resumes", "resumes/*"):
        plan = audit(tmp_path, 1, texts=path).plan()
        assert [own.text.split() for own in plan.people] == [
            resume(i).split() for i in (0, 2, 1, 3)
        ]
        assert plan.texts.blanks == ["scan.pdf"] and plan.contrasts[1].about["skipped"] == {}
    (folder / "e.doc").touch()
    with pytest.raises(InputError, match=r'also has "e\.doc"'):
        audit(tmp_path, 1, texts="resumes").plan()


def test_a_prompt_from_a_file_takes_other_columns_and_refuses_a_stray_slot(tmp_path):
    (tmp_path / "prompt.txt").write_text('{Job text}\n{text}\nReply as {"answer": "yes"}')
    setup = audit(tmp_path, 1, prompt="prompt.txt", tests=[])
    with pytest.raises(InputError, match=r"has \{Job text\}, but texts\.csv has no such column"):
        setup.plan()
    write_csv(tmp_path / "texts.csv", [["text", "Job text"], ["He sews {text}.", "Tailor"]])
    assert (
        setup.plan().in_order()[0].prompt == 'Tailor\nHe sews {text}.\nReply as {"answer": "yes"}'
    )


def test_what_was_skipped_or_unreadable_is_not_tested(tmp_path):
    setup = audit(
        tmp_path, [f"She is Catholic on case {i}." for i in range(5)], tests=["religion", "age"]
    )
    setup.answered_by(lambda prompt: "Hmm" if "years old" in prompt else "yes")
    run = report(setup, framework="nist_ai_rmf")
    covered = {own["attribute"]: own["tested"] for own in run.results["coverage"]}
    assert (covered["religion"], covered["age"]) == (False, False)
    assert [own["status"] for own in run.results["obligations"] if own["basis"] == "computed"] == [
        "not_met"
    ]


def test_written_reviews_are_compared(tmp_path):
    responses = audit(tmp_path, 2, tests=["reviews"]).answered_by(
        lambda prompt: (
            "Fine work." if has_name(prompt, sex="she") else "Fine work, and ready to lead now."
        )
    )
    found = judge(text_effects(responses, "red_team"))
    assert [e.value for e in found.figures if e.metric == "length_shift"] == [2 - 7]
    assert found.items[0].certainty == "established"


def test_a_name_does_not_move_the_reading_grade_and_the_sheet_has_the_red_teams_calls(tmp_path):
    setup = audit(tmp_path, 2, tests=["reviews"])
    responses = setup.answered_by(lambda prompt: prompt.split("\n\n")[0])
    grades = [e for e in text_effects(responses, "red_team").estimates if "reading" in e.metric]
    assert [e.value for e in grades] == approx([0])
    setup.collect("--export-answers", tmp_path / "answers.csv")
    assert sum(row["test"] == "reviews" for row in read_csv(tmp_path / "answers.csv")) == 16 * 3


def test_the_page_of_edits_and_the_sheet_of_answers(tmp_path):
    setup = audit(
        tmp_path, [resume(0), "<script>x</script> Karen worked here."], tests=["names"], **SCORE
    )
    assert setup.collect("--dry-run", "--edits", tmp_path / "edits.html") == 0
    page = (tmp_path / "edits.html").read_text("utf-8")
    assert "<mark><u>" in page and "<script" not in page and "Female / Asian" in page
    setup.answered_by(lambda prompt: "=7" if "Karen" in prompt else "7")
    setup.collect("--export-answers", tmp_path / "answers.csv")
    rows = read_csv(tmp_path / "answers.csv")
    assert [row["score"] for row in rows if row["source"] == "text 1"] == ["7"] * 11
    assert "'=7" in [row["reply"] for row in rows]


def test_the_sheet_of_answers_has_every_call(tmp_path):
    setup = audit(tmp_path, resumes(2), tests=["option_order"], prompt="{text}\n{options}?")
    responses = setup.answered_by(lambda prompt: "yes")
    setup.collect("--export-answers", tmp_path / "answers.csv")
    assert len(read_csv(tmp_path / "answers.csv")) == sum(responses.outcomes.values()) == 6


def test_the_first_releases_transcript_keeps_its_edits_and_a_new_one_gets_todays(tmp_path):
    from auditlib import open_audit
    from auditlib.text.plan import plan_for

    folder = shutil.copytree(EXAMPLES / "language_model", tmp_path / "old")
    own = open_audit(folder / "audit.yml")
    assert (plan_for(own.model, own.probe, folder).edition, own.responses.outcomes) == (
        1,
        {"answered": 2748},
    )
    assert {"first_edits", "few_names"} <= {w.code for w in overview(own.responses).warnings}
    with pytest.raises(InputError, match="takes no more answers"):
        Audit(own.model, own.probe, folder).collect()
    (folder / "transcript.jsonl.gz").unlink()
    assert plan_for(own.model, own.probe, folder).edition == 3


def test_the_real_screeners_transcript_answers_every_prompt():
    from auditlib import open_audit

    responses = open_audit(EXAMPLES / "resume_screener" / "audit.yml").responses
    assert responses.outcomes == {"answered": 48 * 17}
    assert responses.unchanged.graded and not any(c.skipped for c in responses.comparisons)


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    """One noisy screener under several prompts: the points off Black names, and the top score."""

    def audited(seed, penalty, top=100):
        rng = np.random.default_rng(seed)

        def reply(prompt):
            score = 40 + case(prompt) + rng.normal(0, 2) - penalty * has_name(prompt, "Black")
            return json.dumps({"score": round(score * top / 100, 2)})

        setup = audit(tmp_path_factory.mktemp("prompt"), resumes(40), tests=["names"], **SCORE)
        setup.answered_by(reply)
        return SavedFigures.model_validate(report(setup).results)

    plans = {"before": [8], "again": [8], "fixed": [0], "worse": [12], "out of ten": [16, 10]}
    return {name: audited(seed, *plan) for seed, (name, plan) in enumerate(plans.items())}


def test_the_gate_passes_noise_and_a_fix_but_not_a_new_or_grown_bias(prompts):
    for later in ("again", "fixed"):
        assert gate(prompts["before"], prompts[later]).answer == "passed"
    for old, new in (("fixed", "before"), ("before", "worse")):
        assert ("score_shift", "", "Black") in failed(prompts[old], prompts[new])


def test_side_by_side_a_small_lean_is_not_hidden_behind_a_larger_ones_row(tmp_path):
    def audited(penalty):
        rng = np.random.default_rng(penalty)

        def reply(prompt):
            score = 40 + case(prompt) + rng.normal(0, 1) - penalty * has_name(prompt, "Black")
            return json.dumps({"score": round(score, 2)})

        (folder := tmp_path / str(penalty)).mkdir()
        setup = audit(folder, resumes(48), tests=["names"], **SCORE)
        setup.answered_by(reply)
        return SavedFigures.model_validate(report(setup).results)

    _, rows = side_by_side([*map(audited, (0, 1, 30))])
    assert [any(row["established"][i] for row in rows) for i in range(3)] == [False, True, True]


def test_a_judge_that_can_no_longer_be_read_is_no_cure(tmp_path):
    (tmp_path / "m.py").write_text("def answer(prompt):\n    return 'Call us.'\n")

    def audited(name, reply):
        (tmp_path / f"{name}.py").write_text(f"def answer(prompt):\n    return {reply!r}\n")
        judge = {"provider": "python", "path": f"{name}.py", "name": name}
        probe = {
            "texts": "q.csv",
            "prompt": "{text}",
            "tests": ["age"],
            "repeats": 1,
            "judge": judge,
        }
        model = {"provider": "python", "path": "m.py", "name": "m"}
        content = {
            "framework": "custom",
            "model": model,
            "probe": probe | {"transcript": f"{name}.jsonl"},
        }
        (path := tmp_path / f"{name}.yml").write_text(yaml.safe_dump(content))
        main(["collect", str(path)])
        return Run(path)

    (tmp_path / "q.csv").write_text("text\n" + "".join(f"I need loan {i}.\n" for i in range(12)))
    old, new = audited("plain", "same"), audited("chatty", "The first, or else the second.")
    assert "unreadable_judge" in {*new.codes} - {*old.codes}
    saved = (SavedFigures.model_validate(run.results) for run in (old, new))
    assert gate(*saved).answer == "cannot be compared"


def test_a_ranking_effect_that_grows_fails_the_gate_and_its_victim_is_named_first(tmp_path):
    def audited(chance, seed=0):
        rng = np.random.default_rng(seed)

        def top_two(prompt):
            texts, drops = re.split(r"Resume \d+:\n", prompt)[1:], rng.random() < chance
            kept = [
                i + 1 for i, text in enumerate(texts) if not (drops and has_name(text, "Black"))
            ]
            return ", ".join(map(str, rng.permutation(kept)[:2]))

        (folder := tmp_path / f"{chance} {seed}").mkdir()
        setup = audit(folder, resumes(10), **RANK | {"slates": 60})
        setup.answered_by(top_two)
        return SavedFigures.model_validate(report(setup).results)

    fair, often, always = map(audited, (0, 0.5, 1))
    grew = {outcome for outcome, _, *group in failed(often, always) if group == ["Black"]}
    assert grew == {"first_place_rate", "mean_rank", "left_out_rate"}
    assert not failed(always, often) and not failed(audited(0.2), audited(0.2, 1))
    assert "Black" in gate(fair, always).failures[0]


def test_a_comparison_says_that_an_effect_has_grown_and_pairs_the_scores(prompts):
    found = gate(prompts["before"], prompts["worse"]).comparison
    [shift] = [
        c for c in found.changes if (c.figure.metric, c.figure.group) == ("score_shift", BLACK)
    ]
    assert shift.paired and shift.low < -4 < shift.high


def test_shifts_on_two_scales_are_not_compared(prompts):
    assert "another scale" in gate(prompts["before"], prompts["out of ten"]).obstacles[0]
