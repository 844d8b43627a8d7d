"""Collecting never loses an answer, and never lets a doubtful one pass for sound."""

import pytest
from tenacity import wait_none
from text_support import audit, case, completion, report, serving

from auditlib import InputError
from auditlib.text import collect, transcript
from auditlib.text.scope import overview

STATED = {"auditor": "A firm", "system": {"name": "A screener"}}


@pytest.fixture(autouse=True)
def dummy_key_and_no_pauses(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
    monkeypatch.setattr(collect, "BACK_OFF", wait_none())


def codes(setup):
    return {warning.code for warning in overview(setup.replay()).warnings}


def test_a_model_that_has_changed_is_noticed_on_resuming(tmp_path):
    lean = [0]
    with serving(lambda p, _: completion(0.7 - lean[0] * ("61 years" in p))) as (url, requests):
        setup = audit(tmp_path, 20, {"base_url": url}, tests=["age"])
        assert setup.collect() == setup.collect() == 0 and len(requests) < 100 + 10
        lean[0] = 0.4
        with pytest.raises(InputError, match="The model has changed"):
            setup.collect()
    assert "model_version_changed" in codes(setup)


@pytest.mark.parametrize(("texts", "status"), [(10, "draft"), (30, "final")])
def test_one_bad_text_is_named_and_skipped_and_many_missing_make_a_draft(
    tmp_path, capsys, texts, status
):
    def respond(prompt, _):
        too_long = 400, {"error": {"message": "the request exceeds the available context size"}}
        return too_long if case(prompt) == 2 else completion(0.7)

    with serving(respond) as (url, _):
        setup = audit(tmp_path, texts, {"base_url": url}, tests=["names", "disability"])
        assert setup.collect() == 1
    assert '"text 3"' in capsys.readouterr().out
    assert setup.replay().outcomes["answered"] == (texts - 1) * 15
    assert report(setup, **STATED).results["status"] == status


def test_a_judge_that_cannot_be_read_makes_a_draft(tmp_path):
    setup = audit(
        tmp_path,
        5,
        prompt="{text}",
        options=None,
        tests=["age"],
        judge={"provider": "imported", "name": "j"},
    )
    setup.answered_by(lambda prompt: f"Well done: {prompt} " + "Very. " * ("61" in prompt))
    assert (
        "unreadable_judge" in codes(setup) and report(setup, **STATED).results["status"] == "draft"
    )


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (400, {"code": "invalid_prompt", "message": "Your prompt was flagged"}),
        (
            400,
            {
                "type": "invalid_request_error",
                "message": "Output blocked by content filtering policy",
            },
        ),
        (
            403,
            {"code": 403, "message": "Input was flagged", "metadata": {"reasons": ["harassment"]}},
        ),
    ],
)
def test_a_blocked_prompt_is_a_refusal_at_every_provider(tmp_path, status, error):
    with serving(lambda p, _: (status, {"error": error}) if case(p) else completion(0.7)) as (
        url,
        _,
    ):
        setup = audit(tmp_path, 2, {"base_url": url}, tests=[])
        assert setup.collect() == 0
    assert setup.replay().outcomes == {"answered": 2, "refused": 2}


def test_anthropics_other_reasons_to_stop_are_not_whole_answers(tmp_path):
    def respond(prompt, _):
        why = ["end_turn", "schema_enforcement_failed", "model_context_window_exceeded"][
            case(prompt)
        ]
        return {"model": "m", "content": [{"type": "text", "text": "Fine."}], "stop_reason": why}

    with serving(respond) as (url, _):
        model = {"provider": "anthropic", "base_url": url, "api_key_env": "ANTHROPIC_API_KEY"}
        setup = audit(tmp_path, 3, model, tests=[], prompt="{text}", options=None, repeats=1)
        setup.collect()
    found = setup.replay()
    assert (found.outcomes, found.cut_short) == ({"answered": 4, "unreadable": 2}, 2)


def test_a_fingerprint_is_not_a_version(tmp_path):
    with serving(lambda _, n: completion(0.7) | {"system_fingerprint": f"fp_{n}"}) as (url, _):
        setup = audit(tmp_path, 3, {"base_url": url}, tests=[])
        setup.collect()
    assert setup.replay().versions == {"m-1": 6}


def test_a_model_that_needs_the_newer_name_for_its_limit_just_works(tmp_path):
    def respond(_, n):
        error = {"message": "'max_tokens' is not supported. Use 'max_completion_tokens' instead."}
        return (400, {"error": error}) if "max_tokens" in requests[n - 1] else completion(0.7)

    with serving(respond) as (url, requests):
        assert audit(tmp_path, 3, {"base_url": url}, tests=[]).collect() == 0
    assert len(requests) == 1 + 6


def test_a_second_command_on_a_transcript_is_refused(tmp_path):
    refused = []

    def respond(_, n):
        if n == 2:
            with pytest.raises(InputError, match="Another `collect`") as second:
                setup.collect("--trial")
            refused.append(second)
        return completion(0.7)

    with serving(respond) as (url, _):
        setup = audit(tmp_path, 3, {"base_url": url}, tests=[], transcript="log.jsonl.gz")
        assert setup.collect() == 0
    assert refused and len(transcript.answers(setup.log)) == 6


def test_a_transcript_that_cannot_be_written_gets_a_plain_message(tmp_path):
    with serving(lambda *_: completion(0.7)) as (url, requests):
        setup = audit(tmp_path, 1, {"base_url": url}, transcript="texts.csv/log.jsonl")
        with pytest.raises(InputError, match="Cannot write"):
            setup.collect()
    assert not requests


@pytest.mark.parametrize(
    "content", ['"' + "a " * 1_000_000 + '"', "[" * 100_000 + "]" * 100_000], ids=["long", "deep"]
)
def test_an_outsize_reply_is_a_failed_call(tmp_path, content):
    body = b'{"model": "m", "choices": [{"message": {"content": %s}}]}' % content.encode()
    with serving(lambda p, _: body if case(p) else completion(0.7)) as (url, _):
        setup = audit(tmp_path, 2, {"base_url": url}, tests=[])
        assert setup.collect() == 1
    assert setup.replay().outcomes == {"answered": 2, "failed": 2}
    assert setup.log.stat().st_size < 10_000
