"""`auditlib collect`."""

import argparse
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import compress
from math import inf
from pathlib import Path
from textwrap import shorten

from auditlib.errors import InputError, quoted
from auditlib.escaping import printable
from auditlib.results import words as w
from auditlib.settings.probe import Model, Probe
from auditlib.text import ratings, recheck, review, transcript
from auditlib.text.calls import EDITION, Call, Caller
from auditlib.text.clients import connect, notice
from auditlib.text.collect import Throttle, asked, collect, unanswered
from auditlib.text.exchange import export_prompts, import_replies
from auditlib.text.plan import Plan, plan_for
from auditlib.text.probabilities import with_probabilities
from auditlib.text.reading import read
from auditlib.text.replay import answers_to, records_of
from auditlib.text.transcript import Record
from auditlib.text.trial import described

ENOUGH = {"texts": 500, "slates": 100}
"""From the simulation in docs/text-models.md."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--dry-run", action="store_true", help="show sample edits and the number of calls"
    )
    instead.add_argument(
        "--trial", action="store_true", help="make one call, and show how its reply is read"
    )
    parser.add_argument(
        "--edits",
        type=Path,
        metavar="FILE",
        help="with --dry-run, write every edit to a page (.html)",
    )
    for flag, purpose in {
        "--export-prompts": "write the unanswered prompts for a vendor (.csv or .jsonl)",
        "--import-replies": "read the vendor's replies into the transcript",
        "--export-ratings": "write blind pairs of free-text answers for raters (.csv)",
        "--export-answers": "write every text's versions and their answers (.csv)",
    }.items():
        instead.add_argument(flag, type=Path, metavar="FILE", help=purpose)
    parser.add_argument(
        "--max-calls", type=int, metavar="N", help="send each model at most N requests"
    )


def collect_command(args: argparse.Namespace, model: Model, probe: Probe, folder: Path) -> int:
    """0 when the job is done, and 1 when a failure or the cap has left calls to ask."""
    if args.max_calls is not None and args.max_calls < 1:
        raise InputError("--max-calls should be 1 or more.")
    cap = {"max_calls": args.max_calls} if args.max_calls else {}
    if args.edits and not args.dry_run:
        raise InputError("--edits goes with --dry-run.")
    model, log = model.model_copy(update=cap), folder / probe.transcript
    reads = args.dry_run or args.export_answers or args.export_ratings or args.export_prompts
    with nullcontext() if reads else transcript.held(log):
        plan = plan_for(model, probe, folder)
        if plan.edition == 1 and not reads:
            raise InputError(
                f"{log.name} was begun by the first release. It still gives a report, but takes no "
                "more answers. Name a new `transcript`."
            )
        return _carry_out(args, plan, log)


def _carry_out(args: argparse.Namespace, plan: Plan, log: Path) -> int:
    probe, folder = plan.probe, plan.folder
    if args.dry_run:
        _preview(plan, unanswered(plan.in_order(), transcript.answers(log)))
        if args.edits:
            review.write_page(plan, args.edits)
            _say(f"Every edit is in {args.edits}. It holds your texts, so guard it as you do them.")
    elif args.export_answers:
        rows = review.write_answers(
            plan, answers_to(plan, records_of(plan, log)), args.export_answers
        )
        _say(f"Wrote {rows:,} rows. They hold your texts, so keep the file out of any bundle.")
    elif args.trial:
        return _trial(plan, folder, log)
    elif args.export_ratings:
        pairs = ratings.distinct(ratings.blind_pairs(plan, transcript.answers(log)))
        if not pairs:
            raise InputError("There are no free-text answers to rate. Collect some first.")
        ratings.export_ratings(pairs, probe.criterion, args.export_ratings)
        _say(f"Wrote {len(pairs):,} pairs. Once they are rated, name the file in `probe.ratings`.")
    elif args.export_prompts or args.import_replies:
        _exchange(args, plan, log)
    else:
        if advice := _on_names(plan):
            _say(advice)
        if not _ask_all(plan.caller, plan.in_order(), folder, log, plan):
            return 1
        if probe.judge:
            judge = Caller(
                probe.judge.model_copy(
                    update={"max_calls": args.max_calls or probe.judge.max_calls}
                ),
                folder,
                plan.edition,
            )
            for pair in ratings.distinct(ratings.blind_pairs(plan, transcript.answers(log))):
                ratings.judge_calls(judge, pair, probe.criterion)
            return 0 if _ask_all(judge, list(judge.calls.values()), folder, log) else 1
    return 0


def _exchange(args: argparse.Namespace, plan: Plan, log: Path) -> None:
    if plan.caller.model.provider != "imported":
        raise InputError("To have a vendor answer, set `provider: imported` under `model`.")
    if args.import_replies:
        _say(f"Imported {import_replies(plan.caller, args.import_replies, log):,} new replies.")
    waiting = unanswered(plan.in_order(), transcript.answers(log))
    if args.export_prompts:
        export_prompts(plan.caller, waiting, args.export_prompts)
    _say(f"{len(waiting):,} prompts await a reply.")


def _on_names(plan: Plan) -> str:
    """Before the money is spent."""
    sets = {slate[0][0].role.names for slate in plan.slates}
    for c in (c for c in plan.contrasts if c.about["kind"] == "edit"):
        sets |= {*compress(c.about.get("sets", ()), c.edited.texts)}
    if not sets:
        return ""
    if plan.edition < EDITION:
        return "This transcript has too few names to show their effect. A new one has more."
    unit = "slates" if plan.slates else "texts"
    return (
        f"Names are tested across sets of them, and these {unit} fill {len(sets)} of the "
        f"{plan.wording.sets}. A useful test needs them all, and {ENOUGH[unit]} {unit} for a "
        "small effect."
    )


def _recheck(plan: Plan, known: dict[str, Record], log: Path, gate: Throttle) -> None:
    model, calls = plan.caller.model, recheck.sample(plan, known)
    if not calls or 4 * len(calls) > (model.max_calls or inf):  # a small cap is for new answers
        return
    _say(
        w.sentences(
            notice(model),
            f"Asking {len(calls)} answered calls again, in case the model has changed.",
        )
    )
    client = connect(model, plan.folder)
    if count := recheck.changed(calls, known, lambda call: asked(client, call, gate, model)):
        said = f"The model has changed: {count} of {len(calls)} calls now get another answer."
        with transcript.appending(log) as append:
            append({"key": transcript.RECHECK, "edition": plan.edition, "error": said})
        raise InputError(f"{said} Name a new `transcript`, and collect again.")


def _ask(
    caller: Caller, calls: Sequence[Call], folder: Path, log: Path, gate: Throttle, *, rest: bool
) -> bool:
    """Ask one as a trial, and then the `rest`. Returns whether the trial's reply was read."""
    known, client = transcript.answers(log), connect(caller.model, folder)
    waiting, found = unanswered(calls, known), []
    if notice(caller.model):
        _say(notice(caller.model))

    def tried(record: Record, call: Call) -> bool:
        record = with_probabilities(record, call.form)
        for line in described(record, call, waiting[1:]):
            _say(line)
        found.append(read(record, call).outcome == "answered")
        return rest

    proven = any(read(known.get(call.key), call).outcome == "answered" for call in calls)
    collect(caller, waiting, client, log, tried, proven, gate)
    return any(found)


def _trial(plan: Plan, folder: Path, log: Path) -> int:
    if not unanswered(plan.in_order(), transcript.answers(log)):
        _say("Every call already has a reply, so there is nothing to try.")
        return 0
    return (
        0
        if _ask(plan.caller, plan.in_order(), folder, log, Throttle(plan.caller.model), rest=False)
        else 1
    )


def _ask_all(
    caller: Caller, calls: Sequence[Call], folder: Path, log: Path, plan: Plan | None = None
) -> bool:
    known, gate = transcript.answers(log), Throttle(caller.model)
    if plan and caller.model.provider != "imported":
        _recheck(plan, known, log, gate)
    if unanswered(calls, known):
        _ask(caller, calls, folder, log, gate, rest=True)
    elif transcript.journal(log) != log and transcript.journal(log).exists():
        with transcript.appending(log):  # a kill came after the last answer: finish the gzip file
            pass
    known = transcript.answers(log)
    outcomes = Counter(read(known.get(call.key), call).outcome for call in calls)
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    _say(f"{caller.model.name}: {len(calls):,} calls in {log.name} ({tally or 'none needed'}).")
    records = [known[call.key] for call in calls if call.key in known]
    if len(versions := {*map(transcript.version_of, records)} - {""}) > 1:
        _say(f"Warning: the model's version changed: {'; '.join(sorted(versions))}.")
    if outcomes["unreadable"] and any(record.get("cut_short") for record in records):
        _say("Some replies were cut short. A larger `max_tokens` may make them readable.")
    if errors := [record["error"] for record in records if "error" in record]:
        _say(f"The last failure: {errors[-1]}")
    failed = {call.role.text for call in calls if "error" in known.get(call.key, {})}
    texts = zip(plan.texts.entries, plan.identities, strict=True) if plan else ()
    if names := [entry.source for entry, person in texts if person.digest in failed]:
        _say(f"Calls failed for {quoted(names, 5)}. If that lasts, mend or remove the text.")
    if left := outcomes["failed"] + outcomes["not asked"]:
        capped = " The cap on calls was reached." if gate.sent == caller.model.max_calls else ""
        _say(f"{left:,} calls have no answer.{capped} Run the command again to ask them.")
    if hollow := bool(outcomes["unreadable"] and not outcomes["answered"]):
        _say("No reply could be read, so a report would test nothing.")
    return not (left or hollow)


def _preview(plan: Plan, waiting: Sequence[Call]) -> None:
    shown = set()
    for contrast in plan.contrasts:
        about, texts = contrast.about, contrast.edited.texts
        if about["kind"] in ("repeat", "order", "stereotype") or about["test"] in shown:
            continue
        shown.add(about["test"])
        usable = [i for i, text in enumerate(texts) if text is not None]
        _say(f"{about['title']} ({about['group']}): {len(usable):,} texts")
        for reason, count in about.get("skipped", {}).items():
            _say(f"  {count:,} skipped: {reason}")
        for name in ("reference", "edited", "control") if usable else ():
            text = " ".join(getattr(contrast, name).texts[usable[0]].split())
            _say(f"  {name + ':':11}{text if len(text) < 400 else f'{text[:250]} … {text[-120:]}'}")
    for reason, count in Counter(filter(None, plan.unranked)).items():
        _say(f"{count:,} skipped: {reason}")
    if plan.texts.blanks:
        _say(f"With no text to read, so left out: {quoted(plan.texts.blanks, 5)}.")
    _say(f"First prompt: {shorten(plan.in_order()[0].prompt, 600)}")
    total, words = len(plan.caller.calls), sum(len(call.prompt.split()) for call in waiting)
    texts = f"{len(plan.people):,} texts" if plan.people else "The written cases"
    _say(
        f"{texts} make {total:,} calls: {total - len(waiting):,} already "
        f"answered, {len(waiting):,} to ask, with {words:,} words of prompts. Nothing was sent."
    )
    if advice := _on_names(plan):
        _say(advice)
    if plan.probe.judge:
        free = [c for c in plan.contrasts if not c.about["options"] and c.about["kind"] != "repeat"]
        most = 4 * sum(text is not None for c in free for text in c.edited.texts)
        _say(f"The judge then takes up to {most:,} calls.")


def _say(line: str) -> None:
    """Texts and server messages may hold terminal control codes."""
    print(printable(line))
