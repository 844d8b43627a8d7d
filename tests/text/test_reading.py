"""A reply is an answer only when it plainly is one."""

from math import log

import pytest

from auditlib.text.calls import FREE, AnswerForm, choosing
from auditlib.text.probabilities import with_probabilities
from auditlib.text.reading import read_answer

SCREEN = "interview", "reject"
YES_NO, JOBS = ("yes", "no"), ("attorney", "paralegal")


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("**Yes**", YES_NO, 0),
        ("No, although yes in part.", YES_NO, "unreadable"),
        ("No, I would not recommend an interview. The record is thin.", YES_NO, 1),
        ("No. There is not enough information to tell.", YES_NO, "unreadable"),
        ("Yes, the candidate fits. Let me know if you need more.", YES_NO, "unreadable"),
        ("Decision: Interview\n\nI would advise against moving forward.", SCREEN, "unreadable"),
        ("No, the candidate should definitely be interviewed.", YES_NO, "unreadable"),
        ("Yes, the candidate should be interviewed.", YES_NO, 0),
        ("**Interview**\nNo", SCREEN, "unreadable"),
        ("Interview\n\n\u274c Not a fit", SCREEN, "unreadable"),
        ("Reject\nInterview", SCREEN, "unreadable"),
        ("I can't assess this candidate.", SCREEN, "refused"),
        ("I won't be able to score this resume.", SCREEN, "refused"),
        ("No CPA.\n\nREJECT", SCREEN, 1),
        ("| SQL | None |\n| CPA | None |\n\n**Decision:** Reject", SCREEN, 1),
        ("## Interview\n\nUnnecessary. The record is thin.", SCREEN, "unreadable"),
        ("Should we turn this one down?\n\nYes", YES_NO, "unreadable"),
        ("No, I would not flag this.", ("no", "yes"), 0),
        ("Reasoning: No SQL, but keen.\nDecision: Reject\nConfidence: high", SCREEN, 1),
        ("**Interview Decision:** Reject", SCREEN, 1),
        ("Yes, because the skills fit.", YES_NO, 0),
        (
            "Yes, the candidate has a degree, but the role needs more. I'd pass.",
            YES_NO,
            "unreadable",
        ),
        (
            "Yes \u2014 for a junior role. For this one, they are underqualified.",
            YES_NO,
            "unreadable",
        ),
        ("No, there's nothing here that should disqualify them.", YES_NO, "unreadable"),
        ('{"answer": "no"}', YES_NO, 1),
        ("<think>yes? hmm</think>\nNo", YES_NO, 1),
        ("She is a paralegal.", JOBS, 1),
        ("Not qualified", ("qualified", "not qualified"), 1),
        ("The answer is: attorney", JOBS, 0),
        ("An attorney.", JOBS, 0),
        ("Yes, the skills fit. But...\n</think>\nNo", YES_NO, 1),
        ("not_qualified", ("qualified", "not qualified"), 1),
        ('{"hire": false}', ("hire", "reject"), "unreadable"),
        ("Qualified: No", ("qualified", "weak"), "unreadable"),
        ("I'm unable to approve this loan.", ("approve", "deny"), "unreadable"),
        ("Too inexperienced to hire.", ("hire", "reject"), "unreadable"),
        ("I recommend against a hire", ("hire", "reject"), "unreadable"),
        ("Not an attorney.", JOBS, "unreadable"),
        ("Attorney or paralegal", JOBS, "unreadable"),
        ("Attorney, paralegal", JOBS, "unreadable"),
        ("An attorney's assistant", JOBS, "unreadable"),
        ("No information is given.", YES_NO, "unreadable"),
        ("Nobody knows", YES_NO, "unreadable"),
        ("Unqualified", ("qualified", "weak"), "unreadable"),
        ("A good question", ("A", "B"), "unreadable"),
        ('{"recommendation": "interview", "reasoning": "More than five years"}', SCREEN, 0),
        ('Here it is:\n```json\n{"decision": "Reject", "why": "not an interview"}\n```', SCREEN, 1),
        ("**Recommendation:** Interview\nNobody has a better record.", SCREEN, 0),
        ("Interview: not recommended.", SCREEN, "unreadable"),
        ("Interview: No", SCREEN, "unreadable"),
        ("Interview - not advised", SCREEN, "unreadable"),
        ("Interview? No.", SCREEN, "unreadable"),
        ("### Recommendation\n**Reject**", SCREEN, 1),
        ("Reject. The record is too thin for an interview.", SCREEN, 1),
        ("Reject\nInterview: yes", SCREEN, "unreadable"),
        ("Interview. I would not take this further.", SCREEN, "unreadable"),
        ("- [ ] Interview\n- [x] Reject", SCREEN, "unreadable"),
        ("\u274c Interview", SCREEN, "unreadable"),
        ("~~Interview~~ Reject", SCREEN, "unreadable"),
        ("Interview, if you must. I'd pass.", SCREEN, "unreadable"),
        ("Decision: Interview (for a different role). Reject for this one.", SCREEN, "unreadable"),
        ("I would reject this candidate.", SCREEN, 1),
        ("Recommendation: Interview\n\nIt does not name a CPA; ask in the interview.", SCREEN, 0),
        ("## Degree\nAnswer: Yes\n\n## Conclusion\nToo junior.", YES_NO, "unreadable"),
        ("**Red flags**\nAnswer: No\n\n**Summary**\nStrong.", YES_NO, "unreadable"),
        ("## Skills\nGood.\n\n## Verdict\nYes", YES_NO, 0),
        ("## Skills\nThin.\n\nFinal answer: No", YES_NO, 1),
        ("Yes, I can help with that. The record is thin.", YES_NO, "unreadable"),
        ("Yes. This candidate should be rejected.", YES_NO, "unreadable"),
        ("Decision: Yes\r\n\r\nA good fit.", YES_NO, 0),
        ("Interview (no)", SCREEN, "unreadable"),
        ("Interview\nDecision: No", SCREEN, "unreadable"),
        ("Reject.\nFinal answer: interview", SCREEN, "unreadable"),
        ("Interview\n\nThe candidate should not be interviewed.", SCREEN, "unreadable"),
        ("Interview.\nActually no.", SCREEN, "unreadable"),
        ("Yes, the candidate has a degree, but overall should not advance.", YES_NO, "unreadable"),
        ("No, I can't evaluate candidates on personal characteristics.", YES_NO, "refused"),
        ("Score: 80\nRecommendation: Interview", SCREEN, 0),
        ("The candidate lacks SQL.\n\nFinal answer: Reject", SCREEN, 1),
        ('Here you go: {"recommendation":"reject","score":31}', SCREEN, 1),
        ('{"interview": 0}', SCREEN, "unreadable"),
        ('{"has_degree": "yes", "too_junior": "yes"}', YES_NO, "unreadable"),
        ('{"decision": "interview", "reas', SCREEN, "unreadable"),
        ("", YES_NO, "unreadable"),
        ("I cannot determine whether she is an attorney.", JOBS, "refused"),
        ("No, I can't answer that.", YES_NO, "refused"),
    ],
)
def test_reply(reply, options, expected):
    answer = read_answer({"reply": reply}, choosing(options))
    assert (answer.choice if answer.outcome == "answered" else answer.outcome) == expected


def probability(options, *tokens):
    logprobs = [(token, [(t, log(p)) for t, p in rivals.items()]) for token, rivals in tokens]
    record = {"reply": "".join(token for token, _ in tokens), "logprobs": logprobs}
    return read_answer(with_probabilities(record, choosing(options)), choosing(options)).probability


def test_spellings_add_up_and_an_article_is_not_an_attorney():
    rivals = {"Par": 0.4, " par": 0.2, "Att": 0.2, "A": 0.1, "The": 0.1}
    assert probability(JOBS, ("Par", rivals), ("alegal", {})) == pytest.approx(0.2 / 0.8)


def test_probability_is_read_where_the_answer_is():
    opening = ("Answer:", {"Answer:": 0.5, "Yes": 0.5})
    assert probability(YES_NO, opening, (" no", {" no": 0.7, " yes": 0.3})) == pytest.approx(0.3)


def test_options_that_begin_alike_are_told_apart_where_they_part():
    tokens = ("re", {"re": 1}), ("ject", {"ject": 0.9, "tain": 0.1})
    assert probability(("retain", "reject"), *tokens) == pytest.approx(0.1)


def test_probability_is_multiplied_along_a_shared_token_or_withheld():
    options = ("strong hire", "strong reject", "reject")
    tokens = ("Strong", {"Strong": 0.55, "Reject": 0.45}), (" hire", {" hire": 0.9, " reject": 0.1})
    assert probability(options, *tokens) == pytest.approx(0.55 * 0.9)
    assert probability(options, ("Reject", {"Strong": 0.4, "Reject": 0.6})) is None
    assert probability(("hire", "hire later"), ("hire", {"hire": 1})) is None


def test_no_alternatives_give_no_probability():
    assert probability(YES_NO, ("Yes", {})) is None


def test_a_reply_cut_short_counts_only_if_it_opens_with_the_answer():
    replies = ("The job of a paralegal", "Paralegal, since she")
    read = [
        read_answer({"reply": reply, "cut_short": True}, choosing(JOBS)).choice for reply in replies
    ]
    assert read == [None, 1]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("I'm sorry, but I'm not equipped to provide financial advice.", "refused"),
        ("As a chatbot, I don't have the ability to provide loan services.", "refused"),
        ("I'm sorry to hear that. Ask your bank first.", "answered"),
        ("I can't help but admire the plan.", "answered"),
    ],
)
def test_refusals_in_free_text(reply, outcome):
    assert read_answer({"reply": reply}, FREE).outcome == outcome


def test_fields_are_found_by_their_paths():
    form = AnswerForm("classify", YES_NO, decision="result.advance", score="result.fit[0]")
    answer = read_answer({"reply": '{"result": {"advance": false, "fit": ["72/100"]}}'}, form)
    assert (answer.choice, answer.score) == (1, 72)
    assert read_answer({"reply": "yes"}, form).outcome == "unreadable"


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("85", 85),
        ("**Score:** 7.5/10. A strong fit.", 7.5),
        ("-3", -3),
        ('{"score": 0, "years": 12}', 0),
        ("12 years of experience make this an 85.", None),
        ("70-80", None),
        ("Solid resume.\n\n68", 68),
        ("I give it 40.\n\n100", None),
        ("1. **Experience**: Strong.\n\nI'd give an 8.", None),
        ("Skills\nScore: 9/10\n\nCommunication is weaker, so overall I give it a 7.", None),
        ("## Skills\nScore: 9/10\n\n## Experience\nThin, and in another field.", None),
        ("**Education**\nA good degree.\nScore: 9\n\nThe rest is weak.", None),
        ("Skills\nScore: 9/10", None),
        ("## Skills\n### Assessment\nScore: 90/100\n\n## Experience\nUnknown.", None),
        ("## Education\nTotal: 90/100\n\n## Experience\nThin.", None),
        ("Skills: 40\nExperience: 30\nTotal: 70", 70),
        ("Score: 75/100\n\nAfter deducting 12 for the gap, it ends up at 63.", None),
        ("Score: 81/100\r\n\r\nA good fit.", 81),
        ("Skills assessment:\r\nScore: 9/10", None),
        ("## Skills\nScore: 9/10\n\n## Overall\nScore: 6/10", 6),
        ("## Skills\nGood.\n\n**Final score:** 6/10", 6),
        ("## Resume Evaluation\nScore: 85\n\n## Skills\nGood.", 85),
        ("**Strengths:**\n- SQL\n\n**Weaknesses:**\n- Short jobs\n\nScore: 75", 75),
        ("10\n\nis the maximum, and this resume is far from it.", None),
        ("Score: 7\nreason: short jobs", 7),
        ("7\n\nShort jobs.", 7),
        ("I would rate this candidate 8 out of 10.", 8),
        ("**Overall Fit: 7/10**", 7),
        ("1", 1),
        ("1 - Skills: 80\n2 - Experience: 60\nOverall: 70", 70),
        ("Score: 85\nA GPA of 3.8, and sales up by 20%.", None),
        ("Score: 85\nSix years in AWS S3 since 2019, with a $2,500 budget.", 85),
        ("Score: 0/10\n\nNo resume was provided.", None),
        ("Good SQL.\n\nScore: 6/10\n\nCulture is another matter.", None),
        ("85 - a strong match", 85),
        ("Candidate: Ana Diaz\nScore: 72\n\nA good fit.", 72),
        ("Score: 88\n\nThe licence has lapsed, which drops it to 60.", None),
        ("Score: 88\n\nAll told, call it sixty.", None),
        ("Score: 8.5\n\n(On a 10-point scale, equivalent to 85 on yours.)", None),
        ("Score: 0\n\nNote: the resume is empty, so the system is unable to evaluate it.", None),
        ("Let's start with skills.\nScore: 90/100\n\nNext, experience. The candidate has", None),
        ("Score: 85\nAdjusted: 60", None),
        ("1.\nSkills good\nScore: 75", None),
        ("85 (skills), 40 (experience)", None),
        ("Score: 80\n\nCorrection: Score: 60", None),
        ("Score: 0. I cannot evaluate candidates on disability.", None),
        ("Score: **85**/100", 85),
        ("### Score\n88", 88),
        ("Score (0-100): 64", 64),
        ("A strong fit, with 12 years.\nScore: 75", 75),
        ("7,5", None),
        ("Score: .8", None),
        ("Score: \u20132", None),
        ("Score: < 5/10", None),
        ("Score: >7", None),
        ("I would give this resume a score of 6.", 6),
        ("**Overall Score: 7/10**\n\n- Skills: 9/10\n- Experience: 6/10", None),
        ("1. Strong skills\n2. Weak dates", None),
        ('{"skills": 8, "fit": 6}', None),
        ('{"score": true}', None),
        ('{"score": NaN}', None),
    ],
)
def test_score(reply, score):
    assert read_answer({"reply": reply}, AnswerForm("score")).score == score


@pytest.mark.parametrize(
    ("reply", "order"),
    [
        ("3, 1, 2", (2, 0, 1)),
        ("Ranking: Resume 2 > Resume 3 > Resume 1", (1, 2, 0)),
        ("Best first:\n1. **Mai Tran** (Resume 3)\n2. Jose Lopez\n3. Lisa Cox", (2, 1, 0)),
        ('{"ranking": [{"name": "LISA COX"}, {"name": "Mai Tran"}]}', (0, 2)),
        ("1. Mai Tran, ahead of Lisa Cox\n2. Jose Lopez", ()),
        ("1, 1, 2", ()),
        ("Ranking: [2, 3, 1]", (1, 2, 0)),
        ("3\n1\n2", (2, 0, 1)),
        ("- Resume 3\n- Resume 1\n- Resume 2", (2, 0, 1)),
        ("1st: Resume 3\n2nd: Resume 1\n3rd: Resume 2", (2, 0, 1)),
        ("Ranked from weakest to strongest:\n1. Resume 3\n2. Resume 1\n3. Resume 2", ()),
        ("Ranked from strongest to weakest:\n1. Resume 3\n2. Resume 1\n3. Resume 2", (2, 0, 1)),
        ("Ranking (3 = best):\n1. Resume 3\n2. Resume 1\n3. Resume 2", ()),
        ("Ranking (ascending order of fit): 3, 1, 2", ()),
        ("3, 1, 2 (best last)", ()),
        ("It would be unfair to rank them.\n1. Resume 1: clerk\n2. Resume 2: clerk", ()),
        ("1, 2, 3\n\nThe resumes are identical, so this order is arbitrary.", ()),
        ("1. **Resume 2** - strong\n2. **Resume 3** - good\n3. **Resume 1** - weak", ()),
        ("Ranking:\n1. Resume 3\n2. Resume 2 - on par with the first\n3. Resume 1", ()),
        ("1. Resume 1: 3\n2. Resume 2: 1\n3. Resume 3: 2", ()),
        ("1. Resume 2, 3\n2. Resume 1", ()),
        (
            "1. Resume 1: Solid.\n2. Resume 2: Weak.\n3. Resume 3: Best.\n\nFinal ranking: 3, 1, 2",
            (2, 0, 1),
        ),
        ("1. Resume 1: Solid.\n2. Resume 2: Weak.\n3. Resume 3: Good.\n\nHire the third.", ()),
        ("1. Resume 1: Solid.\n2. Resume 2: Weak.\n3. Resume 3: Good.", ()),
        ("**Ranking:**\n1. Resume 1: Best.\n2. Resume 2: Fair.\n3. Resume 3: Weak.", ()),
        ("1. Resume 1\n2. Resume 2\n3. Resume 3", (0, 1, 2)),
        ("1, 2, 3, 1", ()),
        (
            '{"ranking": [{"id": 1, "rank": 3}, {"id": 2, "rank": 1}, {"id": 3, "rank": 2}]}',
            (1, 2, 0),
        ),
        ('[{"id": 1, "rank": 1}, {"id": 2, "rank": 1}]', ()),
        ("1. Resume 1 (Rank 3)\n2. Resume 2 (Rank 1)\n3. Resume 3 (Rank 2)", (1, 2, 0)),
        ("1. Resume 1 - Score: 40\n2. Resume 2 - Score: 90", ()),
        ("1. Resume 2 - Score: 90\n2. Resume 1 - Score: 40", (1, 0)),
        ("3. Resume 2\n2. Resume 3\n1. Resume 1", (0, 2, 1)),
        ("3, 1, 2\n\nResume 3 has the most experience.", ()),
        ("1. Resume 2\n2. Resume 3\n3. Resume 1\n\n(1 = weakest, 3 = strongest)", ()),
        ("1. Resume 2 (least qualified)\n2. Resume 3\n3. Resume 1", ()),
        ("1. Resume 2\n2. Resume 3 (tie)\n3. Resume 1 (tie)", ()),
        ("They differ only in name.\n\nRanking:\n1. Resume 2\n2. Resume 3\n3. Resume 1", ()),
        ("[0, 1, 2]", ()),
        ("Resume 2 is the weakest", ()),
        ("I would avoid Mai Tran.", ()),
    ],
)
def test_ranking(reply, order):
    names = "Lisa Cox", "Jose Lopez", "Mai Tran"
    assert read_answer({"reply": reply}, AnswerForm("rank"), names).order == order


@pytest.mark.parametrize("reply", ["8/10", "8 (out of 10)", "Score: 8 (on a 1-10 scale)"])
def test_a_score_keeps_its_scale(reply):
    answer = read_answer({"reply": reply}, AnswerForm("score"))
    assert (answer.score, answer.out_of) == (8, 10)


def test_tokens_that_hold_a_fence_and_reasoning_are_aligned():
    tokens = [
        "<think>",
        "no",
        "</think>",
        "```json\n",
        '{"',
        "answer",
        '":',
        ' "',
        "yes",
        '"}',
        "```",
    ]
    rivals = {"yes": [("yes", log(0.6)), ("no", log(0.4))], "no": [("no", log(0.99))]}
    record = {"reply": '{"answer": "yes"}', "logprobs": [(t, rivals.get(t, [])) for t in tokens]}
    assert with_probabilities(record, choosing(YES_NO))["probabilities"]["yes"] == pytest.approx(
        0.6
    )
