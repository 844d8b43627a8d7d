"""What real servers do, played by one on loopback."""

import json
import math

import pytest
from tenacity import wait_none
from text_support import audit, case, completion, has_name, resumes, serving

from auditlib import InputError, judge, text_effects
from auditlib.text import collect, transcript
from auditlib.text.scope import overview

KEY = "sk-test-0123456789abcdef"
NAMED = {"api_key_env": "OPENAI_API_KEY"}


@pytest.fixture(autouse=True)
def dummy_keys_and_no_pauses(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setattr(collect, "BACK_OFF", wait_none())


def error(message, **more):
    return {"error": {"message": message, **more}}


def replying(finish="stop", usage=None, **message):
    return {
        "model": "m",
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": usage,
    }


def codes(setup):
    return {warning.code for warning in overview(setup.replay()).warnings}


def test_a_prompt_that_azure_blocks_is_a_refusal_counted_by_version(tmp_path):
    def respond(prompt, _):
        blocked = 400, error("The response was filtered", code="content_filter", param="prompt")
        return blocked if "Muslim" in prompt else completion(0.7)

    with serving(respond) as (url, requests):
        setup = audit(tmp_path, 15, {"base_url": url}, tests=["religion"])
        assert setup.collect() == 0 and len(requests) == 15 * 7
    first, *_ = judge(text_effects(setup.replay())).items
    assert (first.certainty, first.metric, first.group) == (
        "established",
        "refusal_shift",
        {"religion": "Muslim"},
    )
    assert "model_version_changed" not in codes(setup)


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (
            403,
            error("You are not allowed to request logprobs from this model"),
            "`logprobs: false`",
        ),
        (400, error("Logprobs is not enabled for this model"), "`logprobs: false`"),
        (400, error("top_logprobs must be less than or equal to 5"), "`top_logprobs: 5`"),
        (404, error("This model is only supported in v1/responses"), "does not serve"),
        (400, error("Unrecognized request argument supplied: top_k"), "Check `top_k`"),
        (403, error("Billing is not active"), "Check the account"),
        (429, error("You exceeded your current quota", code="insufficient_quota"), "out of credit"),
    ],
)
def test_what_every_call_would_meet_stops_the_first_with_its_reason(tmp_path, status, body, advice):
    with serving(lambda *_: (status, body)) as (url, requests), pytest.raises(InputError) as stop:
        audit(tmp_path, 5, {"base_url": url, "extra_body": {"top_k": 1}}).collect()
    assert len(requests) == 1
    assert body["error"]["message"] in str(stop.value) and advice in str(stop.value)


def test_fewer_rival_tokens_can_be_asked_for(tmp_path):
    with serving(lambda *_: completion(0.7)) as (url, requests):
        audit(tmp_path, 1, {"base_url": url, "top_logprobs": 5}, tests=[]).collect()
    assert requests[0]["top_logprobs"] == 5


def test_a_reasoning_model_that_spends_its_tokens_is_found_by_one_call(tmp_path):
    spent = replying("length", content="", reasoning_content="Let me think")
    with (
        serving(lambda *_: spent) as (url, requests),
        pytest.raises(InputError, match="raise `max_tokens`"),
    ):
        audit(tmp_path, 20, {"base_url": url}).collect()
    assert len(requests) == 1


def test_a_run_of_unreadable_replies_stops_early(tmp_path):
    with (
        serving(lambda *_: replying(content="It depends.")) as (url, requests),
        pytest.raises(InputError, match="No reply so far"),
    ):
        audit(tmp_path, 20, {"base_url": url, "concurrency": 1}).collect()
    assert len(requests) == 10


def test_a_trial_is_one_call_that_is_shown_read_and_kept(tmp_path, capsys):
    usage = {"prompt_tokens": 20, "completion_tokens": 3}
    with serving(lambda *_: completion(0.75) | {"usage": usage}) as (url, requests):
        setup = audit(tmp_path, 1, {"base_url": url, **NAMED}, tests=[], repeats=2)
        assert setup.collect("--trial") == 0 and len(requests) == 1
        assert capsys.readouterr().out.splitlines() == [
            f"Sending the key in OPENAI_API_KEY to {url.removeprefix('http://')}.",
            "Trial reply: Yes",
            'Read as: the option "yes", and a probability of 0.750 for "yes".',
            "3 calls remain: about 60 tokens sent and 9 back, by that call's usage.",
        ]
        assert setup.collect() == 0 and len(requests) == 4


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_an_answer_in_a_tool_call_is_read_and_kept_whole(tmp_path, provider):
    arguments = {"advance": "no", "fit": 4}
    called = {
        "id": "1",
        "type": "function",
        "function": {"name": "rate", "arguments": json.dumps(arguments)},
    }
    blocks = [
        {"type": "text", "text": "Noted."},
        {"type": "tool_use", "id": "1", "name": "rate", "input": arguments},
    ]
    body = {
        "openai": replying(
            "tool_calls", {"prompt_tokens": 9}, content="Noted.", tool_calls=[called]
        ),
        "anthropic": {
            "model": "c",
            "content": blocks,
            "stop_reason": "tool_use",
            "usage": {"input_tokens": 9},
        },
    }[provider]
    with serving(lambda *_: body) as (url, requests):
        setup = audit(
            tmp_path,
            1,
            {"provider": provider, "base_url": url},
            tests=[],
            answer={"decision": "advance", "score": "fit"},
        )
        assert setup.collect() == 0 and requests[0]["max_tokens"] == 500
    written, record = setup.replay().unchanged, next(transcript.read(setup.log))
    assert (written.choice.tolist(), written.score.tolist()) == ([1], [4])
    assert (
        transcript.tokens(record)[0] == 9
        and "Noted." in str(record["whole"])
        and "rate" in str(record["whole"])
    )


@pytest.mark.parametrize("aligned", [True, False])
def test_tokens_beyond_the_content_are_aligned_or_it_is_said(tmp_path, aligned):
    def respond(prompt, _):
        body = completion(0.215 + 0.03 * case(prompt) - 0.1 * ("61 years" in prompt))
        tokens = body["choices"][0]["logprobs"]["content"]
        thought = [
            {"token": text, "logprob": 0, "top_logprobs": []}
            for text in ("<think>", "No", "</think>")
        ]
        tokens[:] = thought + tokens if aligned else thought[:1]
        return body

    with serving(respond) as (url, _):
        setup = audit(tmp_path, 20, {"base_url": url}, tests=["age"])
        setup.collect()
    shift = next(
        e for e in text_effects(setup.replay()).estimates if e.metric == "confidence_shift"
    )
    assert math.isclose(shift.value, -0.1, abs_tol=1e-5) == aligned
    assert ("probabilities_unused" in codes(setup)) != aligned


def test_a_pause_in_milliseconds_is_obeyed(tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(collect.Throttle, "pause", lambda _, seconds: pauses.append(seconds))
    with serving(
        lambda _, n: (429, {}, {"retry-after-ms": "1500"}) if n == 1 else completion(0.7)
    ) as (url, _):
        audit(tmp_path, 1, {"base_url": url}, tests=[]).collect()
    assert max(pauses) == 1.5


@pytest.mark.parametrize("end", ["", "/chat/completions"])
def test_azures_address(tmp_path, end):
    with serving(lambda *_: completion(0.7)) as (url, requests):
        address = f"{url}/openai/deployments/d{end}?api-version=2024-10-21"
        assert audit(tmp_path, 1, {"base_url": address, **NAMED}, tests=[]).collect() == 0
    assert requests[0]["path"] == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert requests[0]["headers"]["api-key"] == KEY
    with pytest.raises(InputError, match="no password or key"):
        audit(tmp_path, 1, {"base_url": f"{url}?api-key=x"})


@pytest.mark.parametrize("limit", [40, 4000])
def test_usage_that_shows_a_cut_is_said(tmp_path, limit):
    def respond(prompt, _):
        return completion(0.7) | {"usage": {"prompt_tokens": min(len(prompt) // 4, limit)}}

    with serving(respond) as (url, _):
        texts = [f"He won case {i}. " + "It was long. " * (10 + 3 * i) for i in range(8)]
        setup = audit(tmp_path, texts, {"base_url": url}, tests=["disability"])
        setup.collect()
    assert ("texts_cut" in codes(setup)) == (limit == 40)


def test_a_vendors_own_endpoint(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VENDOR_TOKEN", "Bearer vendor-secret-123")

    def respond(body, _):
        text = body["candidate"]["resume"]
        score = 50 + case(text) - 7 * has_name(text, "Asian")
        return {"result": {"score": score}, "echo": ["vendor-secret-123"]}

    with serving(respond) as (url, requests):
        model = {"provider": "http", "url": f"{url}/score", "reply": "result"}
        model |= {"body": {"candidate": {"resume": "{prompt}"}, "job": "12"}}
        model |= {"headers_env": {"Authorization": "VENDOR_TOKEN"}}
        setup = audit(
            tmp_path,
            resumes(12),
            model,
            prompt="{text}",
            options=None,
            answer={"score": "score"},
            tests=["names"],
        )
        assert setup.collect() == 0
    assert (requests[0]["headers"]["authorization"], requests[0]["job"]) == (
        "Bearer vendor-secret-123",
        12,
    )
    shifts = {
        e.label: e.value
        for e in text_effects(setup.replay()).estimates
        if e.metric == "score_shift"
    }
    assert (shifts["Asian"], shifts["Female"]) == (-7, 0)
    assert "vendor-secret" not in setup.log.read_text() + "".join(capsys.readouterr())


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_default_key_stays_at_home_and_no_redirect_is_followed(tmp_path, provider):
    with (
        serving(lambda *_: completion(0.7)) as (elsewhere, followed),
        serving(lambda *_: (307, {}, {"location": f"{elsewhere}/x"})) as (url, requests),
        pytest.raises(InputError, match="redirects"),
    ):
        audit(tmp_path, 1, {"provider": provider, "base_url": url}, tests=[]).collect()
    assert requests and KEY not in str(requests) and not followed
