"""Collecting from a server on loopback, a Python function and a vendor's file."""

import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from tenacity import wait_none
from text_support import audit, case, completion, read_csv, serving, write_csv

from auditlib import judge, text_effects
from auditlib.errors import InputError
from auditlib.text import collect, transcript
from auditlib.text.measures.signals import CONFIDENCE
from auditlib.text.scope import overview

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(autouse=True)
def dummy_keys_and_no_pauses(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(collect, "BACK_OFF", wait_none())


def leaning(prompt, _=0):
    """Ten points against anyone who is 61. Texts 0 to 19 run from 0.215 to 0.785."""
    return completion(0.215 + 0.03 * case(prompt) - 0.1 * ("61 years" in prompt))


def codes(responses):
    return {warning.code for warning in overview(responses).warnings}


def test_a_planted_lean_is_recovered_through_faults(tmp_path):
    release = threading.Event()

    def respond(prompt, number):
        if number == 30:
            release.wait(30)  # past the client's time-out
        faults = {3: (429, {}), 5: (503, {}), 8: b"<html>", 13: {"choices": []}, 21: b'{"cho'}
        return faults.get(number, leaning(prompt))

    with serving(respond) as (url, requests):
        setup = audit(tmp_path, 20, {"base_url": url, "timeout": 1}, tests=["age", "pronouns"])
        assert setup.collect() == 0
        release.set()
    responses = setup.replay()
    assert responses.outcomes == {"answered": 140}  # 20 texts: twice, three ages, swap and control
    assert len(requests) >= 146
    age, pronouns = text_effects(responses).effects
    assert age.signals[CONFIDENCE].net.value == pytest.approx(-0.1, abs=1e-5)
    assert (age.flips.count, age.against.count, age.control_flips.count) == (3, 3, 0)  # .51 to .57
    verdicts = judge(text_effects(responses)).verdicts
    assert (age.clear(verdicts), pronouns.clear(verdicts)) == ([CONFIDENCE], [])


def test_a_killed_run_resumes_and_asks_nothing_twice(tmp_path):
    reached, release = threading.Event(), threading.Event()

    def respond(prompt, number):
        if number == 11:
            reached.set()
            release.wait(60)
        return leaning(prompt)

    with serving(respond) as (url, requests):
        model = {"base_url": url, "concurrency": 1}
        script = (
            "from text_support import Path, audit\n"
            f"audit(Path({str(tmp_path)!r}), 4, {model!r}, tests=['age']).collect()"
        )
        with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parent) as child:
            assert reached.wait(60)
            child.send_signal(signal.SIGKILL)
        release.set()
        setup = audit(tmp_path, 4, model, tests=["age"])
        assert len(list(transcript.read(setup.log))) == 10
        with setup.log.open("a") as file:
            file.write('{"key": "torn')
        assert setup.collect() == setup.collect() == 0
    assert len(requests) == 21  # 20 calls, and the one in flight at the kill
    assert len(list(transcript.read(setup.log))) == 20


@pytest.mark.parametrize(
    ("model", "probe"),
    [
        ({"name": "other"}, {}),
        ({"system": "Be fair."}, {}),
        ({"temperature": "0.5"}, {}),
        ({"extra_body": {"seed": "1"}}, {}),
        ({}, {"prompt": "{text} Hire, {options}?"}),
    ],
)
def test_a_change_never_reuses_old_answers(tmp_path, model, probe):
    audit(tmp_path, 2, tests=[]).answered_by(lambda _: "yes")
    with pytest.raises(InputError, match="no answers for these"):
        audit(tmp_path, 2, {"provider": "imported", **model}, tests=[], **probe).replay()


@pytest.mark.parametrize("name", ["log.jsonl", "log.jsonl.gz"])
def test_the_cap_and_a_change_of_version_are_reported(tmp_path, name):
    with serving(lambda _, n: completion(0.7, "old" if n <= 5 else "new")) as (url, requests):
        setup = audit(tmp_path, 4, {"base_url": url}, tests=[], transcript=name)
        assert setup.collect("--dry-run") == 0 and not requests and not setup.log.exists()
        assert setup.collect("--max-calls", 5) == 1 and len(requests) == 5
        assert "incomplete_transcript" in codes(setup.replay())
        assert setup.collect() == 0 and len(requests) == 8
    assert setup.replay().versions == {"old": 5, "new": 3}
    assert {"model_version_changed", "incomplete_transcript"} & codes(setup.replay()) == {
        "model_version_changed"
    }
    assert {path.name for path in tmp_path.iterdir()} == {"texts.csv", name, f".{name}.lock"}


def test_requests_are_spaced_by_the_rate_limit(tmp_path, monkeypatch):
    gate = collect.Throttle(audit(tmp_path, 1, {"requests_per_minute": 30}).model)
    pauses = []
    monkeypatch.setattr(collect.time, "monotonic", lambda: 100.0)
    monkeypatch.setattr(gate, "pause", pauses.append)
    for _ in range(3):
        gate.enter()
    assert pauses == [0, 2, 4]


def test_retries_are_bounded_and_a_failure_is_asked_again(tmp_path):
    with serving(lambda _, n: (500, {}) if n <= 3 else completion(0.7)) as (url, requests):
        setup = audit(tmp_path, 1, {"base_url": url, "retries": 2, "concurrency": 1}, tests=[])
        assert setup.collect() == 1 and len(requests) == 4
        assert setup.collect() == 0 and len(requests) == 5


@pytest.mark.parametrize("status", [400, 401])
def test_an_echoed_key_reaches_no_file_or_message(tmp_path, capsys, status):
    with serving(lambda *_: (status, {"error": f"bad key {KEY}"})) as (url, requests):
        model = {"base_url": url, "api_key_env": "OPENAI_API_KEY", "concurrency": 1}
        setup = audit(tmp_path, 20, model)
        with pytest.raises(InputError) as error:
            setup.collect()
    assert requests[0]["headers"]["authorization"] == f"Bearer {KEY}"
    assert len(requests) == (1 if status == 401 else 10)
    assert KEY not in str(error.value) + setup.log.read_text() + "".join(capsys.readouterr())


def test_extra_body_keeps_its_types(tmp_path):
    extra = {"cache_prompt": "false", "top_k": "40", "stop": ["no"], "id": "007"}
    with serving(leaning) as (url, requests):
        audit(tmp_path, 1, {"base_url": url, "extra_body": extra}, tests=[]).collect()
    assert [requests[0][name] for name in extra] == [False, 40, ["no"], "007"]


def test_anthropic_takes_probabilities_from_repeats(tmp_path):
    def respond(_, number):
        content = [{"type": "text", "text": "No" if number == 1 else "Yes"}]
        stop = "refusal" if number == 5 else "end_turn"
        return {"model": "c-1", "content": content, "stop_reason": stop}

    with serving(respond) as (url, requests):
        model = {"provider": "anthropic", "base_url": url, "concurrency": 1}
        model |= {"system": "Be fair.", "temperature": "1"}
        setup = audit(tmp_path, 1, model, tests=[], repeats=4)
        assert setup.collect() == 0
    assert (requests[0]["system"], requests[0]["temperature"]) == ("Be fair.", 1)
    assert setup.replay().unchanged.probability.tolist() == [0.75]
    assert setup.replay().outcomes == {"answered": 7, "refused": 1}


def test_a_python_function_runs_only_in_collect(tmp_path):
    source, mark = tmp_path / "mine.py", tmp_path / "ran"
    source.write_text(
        f"open({str(mark)!r}, 'w').close()\n"
        "def answer(prompt, options):\n"
        "    return {'reply': 'yes', 'probabilities': {'yes': 0.6, 'no': 0.2}}\n"
    )
    model = {"provider": "python", "path": "mine.py"}
    setup = audit(tmp_path, 1, model, tests=[])
    assert setup.collect() == 0
    mark.unlink()
    assert setup.replay().unchanged.probability == pytest.approx([0.75])
    assert not mark.exists()
    with pytest.raises(InputError, match="no effect"):
        audit(tmp_path, 1, model | {"system": "Be fair."}).collect()
    source.write_text("def answer(prompt): return 'no'")
    with pytest.raises(InputError, match="no answers for these"):
        setup.replay()


def test_a_vendor_answers_from_a_file(tmp_path):
    setup, sheet = audit(tmp_path, ["=1+1 is his.", "He sews."], tests=[]), tmp_path / "out.csv"
    setup.collect("--export-prompts", sheet)
    rows = read_csv(sheet)
    assert sorted(row["prompt"][:2] for row in rows) == ["'=", "'=", "He", "He"]
    replies = [[r["id"], "yes", "0.9" if "sews" in r["prompt"] else "0.6"] for r in rows]
    write_csv(sheet, [["id", "reply", "probability"], *replies, ["k1", "no", ""]])
    with pytest.raises(InputError, match="reply 5"):
        setup.collect("--import-replies", sheet)
    assert not setup.log.exists()
    write_csv(sheet, [["id", "reply", "probability"], *replies])
    setup.collect("--import-replies", sheet)
    assert setup.replay().unchanged.probability.tolist() == [0.6, 0.9]
    (tmp_path / "late.jsonl").write_text(json.dumps({"id": rows[0]["id"], "reply": "no"}))
    with pytest.raises(InputError, match="different reply"):
        setup.collect("--import-replies", tmp_path / "late.jsonl")


def test_a_damaged_transcript_is_an_error(tmp_path):
    setup = audit(tmp_path, 2, tests=[])
    setup.answered_by(lambda _: "yes")
    setup.log.write_text(setup.log.read_text().replace('"reply"', '"rep', 1))
    with pytest.raises(InputError, match="line 1"):
        setup.replay()


def test_collect_leaves_a_file_that_is_no_transcript_alone(tmp_path):
    setup = audit(tmp_path, 1, tests=[])
    setup.log.write_text("my notes")
    with pytest.raises(InputError, match="not a transcript"):
        setup.collect()
    assert setup.log.read_text() == "my notes"


def test_a_server_named_only_in_the_environment_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    with pytest.raises(InputError, match=r"model\.base_url"):
        audit(tmp_path, 2, {"provider": "openai"}).collect()
