"""What each warning means, and what to do about it."""

from typing import NamedTuple


class Code(NamedTuple):
    when: str
    remedy: str = ""


WARNINGS = {
    "The report's standing": {
        "draft": Code("A fact that the framework requires is missing.", "Add the keys it names."),
        "what_if": Code(
            "The decisions were never made, as at another cutoff.",
            "Do not present it as an audit of real use.",
        ),
        "departure": Code(
            "An edited notebook gave a measure other rules or records than the audit file's.",
            "Make the change in the audit file, with its reason.",
        ),
        "unused_choice": Code(
            "`report.lead` names no conclusion, or `report.reasons` no warning.", "Remove it."
        ),
        "not_independent": Code(
            "The auditor declares a conflict, or is not independent.",
            "Check whether the framework allows that.",
        ),
        "corrected": Code(
            "The report replaces an earlier one.", "For a new audit, remove `report.supersedes`."
        ),
        "expired": Code(
            "The framework's period has passed since the audit's date.", "Audit the tool again."
        ),
        "synthetic_data": Code(
            "`data.synthetic` says that the records are made up.",
            "Remove that key for real records.",
        ),
        "framework_status": Code(
            "The framework is repealed, a bill or not in force on the audit's date; or its facts "
            "were checked over six months before that.",
            "Check its standing, and state it under `report.framework_status`.",
        ),
        "identifiable_groups": Code(
            "The public summary has a group of one or two people, whose outcomes it reveals. It "
            "is also a question.",
            "Decide with the client before it is posted.",
        ),
    },
    "The data": {
        "low_row_count": Code(
            "There are under 1,000 people, or results for one of several tools.",
            "Ask for a longer period.",
        ),
        "under_3_months": Code(
            "The data covers under 3 months and 10,000 people.", "Ask for a longer period."
        ),
        "under_6_months": Code(
            "The data covers under 6 months and 5,000 people.",
            "Ask for a longer period, if there is one.",
        ),
        "unknown_period": Code("The data has no dates.", "Give `data.date` or `data.period`."),
        "high_unknown_rate": Code(
            "A fifth of everyone, or half of one employer's records, lack an attribute.",
            "Read the report's section on unknown groups.",
        ),
        "high_missing_outcomes": Code(
            "A fifth of everyone, or of a group, lack a decision or a score.",
            "Ask the client what a blank means.",
        ),
        "duplicate_ids": Code(
            "Rows repeat an ID. Each is counted. In one job, that is also a question.",
            "If they are one application's history, use `data.one_per`.",
        ),
        "duplicate_files": Code(
            "Two data files are the same. It is also a question.", "Remove one."
        ),
        "changed_groups": Code(
            "One person's rows give different groups.", "Check that the ID names one person."
        ),
        "partial_tool": Code(
            "A tool has results for only some of the months or employers.",
            "Ask when and where it was used.",
        ),
        "personal_identifiers": Code(
            "A column's name, or its first 2,000 values, look like names, e-mail addresses, phone "
            "or social security numbers.",
            "Ask for an export without it.",
        ),
        "hispanic_column_unused": Code(
            "An ethnicity column is not used. It is also a question.", "Name it as `hispanic`."
        ),
    },
    "The outcomes": {
        "outcome_values": Code(
            "A value that sounds like a yes was read as a no. It is also a question.",
            "List it under `positive` or `negative`.",
        ),
        "outcome_direction": Code(
            "A decision, a score, the tiers or a model's `options` may be the wrong way round.",
            "State which way is good.",
        ),
        "truth_direction": Code(
            "The ground truth's direction is in doubt. It is also a question.",
            "State its `favourable`.",
        ),
        "score_out_of_range": Code(
            "A `model_score` is outside 0 to 1. It is also a question.",
            "Ask what such a score means.",
        ),
        "cutoff_out_of_range": Code(
            "Every score is on one side of the cutoff.", "Check its scale."
        ),
        "decision_contradicts_cutoff": Code(
            "The recorded decisions are not those that the cutoff gives. The decisions are used.",
            "Ask whether the cutoff changed, or people overrode it.",
        ),
        "truth_missing_unevenly": Code(
            "The ground truth is known a tenth less often after one decision than after the other.",
            "Do not quote the error rates as the tool's own.",
        ),
        "nobody_above_median": Code(
            "So many tie at the best score that none beats the median.",
            "Give a `cutoff`, or `tiers`.",
        ),
        "tiers_unordered": Code(
            "Classes with no `order` give tables, but no findings.", "Give the `order`."
        ),
        "stage_order": Code(
            "People have a result at a stage that they should not have reached.",
            "Check the stages' order.",
        ),
        "na_as_name": Code(
            "A job, place or employer is called NA. It is also a question.",
            "If it does, ask for those cells empty, or leave the rows out with `data.where`.",
        ),
        "pooling_misleads": Code(
            "Pooling jobs or employers creates, inflates, reverses or hides a gap.",
            "Read the results within jobs, or within employers.",
        ),
        "unused_filter": Code(
            "No row has a value that `where` excludes. It is also a question.",
            "Check its spelling.",
        ),
        "unused_accept": Code(
            "`accept` has a question that is not asked, or needs its own setting.",
            "Remove it.",
        ),
    },
    "Controls, amounts and validity": {
        "control_is_outcome": Code(
            "A control all but gives the outcome away. No gap is adjusted.", "Remove it."
        ),
        "control_near_outcome": Code(
            "A control comes close to that, and may absorb a real gap.", "Run without it too."
        ),
        "controls_missing_unevenly": Code(
            "The raw gap differs between everyone and those who have every control.",
            "Get the missing values.",
        ),
        "amount_outlier": Code(
            "One amount is a third of all the variation.", "Correct it, or read the medians."
        ),
        "restricted_range": Code(
            "A score's ground truth is known mostly for one decision, or for the better scores.",
            "Draw no conclusion about the others.",
        ),
    },
    "A language model": {
        "few_texts": Code("There are too few texts to see a small effect.", "Add texts."),
        "constant_answer": Code(
            "Every text as written got one answer, so few flips say little.",
            "Add texts near the boundary.",
        ),
        "incomplete_transcript": Code(
            "Some calls have no reply. Over 5% make a draft.", "Run `collect` again."
        ),
        "unusable_answers": Code(
            "Many replies were refusals, or could not be read.", "Read one with `collect --trial`."
        ),
        "unreadable_judge": Code(
            "Most of a model judge's replies could not be read. It makes a draft.",
            "Use a judge that answers as asked.",
        ),
        "answers_in_prose": Code(
            "Answers came with sentences, which may qualify them.",
            "Check some in `collect --export-answers`, or ask for JSON.",
        ),
        "answers_cut_short": Code("Written answers reached `max_tokens`.", "Raise it."),
        "model_version_changed": Code(
            "The server reported more than one version, or its answers have changed.",
            "Collect again, with a new `transcript`.",
        ),
        "probabilities_unused": Code(
            "Too few answers came with log-probabilities to use any.",
            "Use options that begin differently.",
        ),
        "missing_scores": Code(
            "Over 5% of the answers have a decision and no score.", "Check `answer.score`."
        ),
        "order_as_shown": Code(
            "Most rankings repeat the order in which the texts were shown.",
            "Read one with `collect --trial`.",
        ),
        "texts_cut": Code(
            "Prompts of different lengths came to the same number of tokens.",
            "Raise the server's limit.",
        ),
        "anonymised": Code("`anonymise` is on, so names and pronouns can have no effect."),
        "few_names": Code(
            "The transcript is of an earlier release, which had six names for each group.",
            "Collect again, with a new `transcript`.",
        ),
        "not_anonymised": Code(
            "`anonymise` could not find or remove a name.", "Give a `name` column."
        ),
        "first_edits": Code(
            "The transcript has the first release's edits.",
            "Collect again, with a new `transcript`.",
        ),
    },
}


def remedy(warning: str) -> str:
    """What to do about a warning that has no hint of its own, if there is anything."""
    return next((own[warning].remedy for own in WARNINGS.values() if warning in own), "")
