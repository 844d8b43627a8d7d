"""What each warning and each kind of open question means, and what to do about it."""

from typing import NamedTuple


class Code(NamedTuple):
    when: str
    remedy: str = ""


_FILE = "Correct the file."

WARNINGS = {
    "The report's standing": {
        "draft": Code("A fact that the framework requires is missing.", "Add the keys it names."),
        "what_if": Code(
            "The decisions were never made, as at another cutoff.",
            "Do not present it as an audit of real use.",
        ),
        "not_independent": Code(
            "The auditor declares a conflict, or is not independent.",
            "Check whether the framework allows that.",
        ),
        "expired": Code(
            "The framework's period has passed since the audit's date.", "Audit the tool again."
        ),
        "synthetic_data": Code(
            "`data.synthetic` says that the records are made up.",
            "Remove that key for real records.",
        ),
        "framework_status": Code(
            "The framework is repealed, a bill or not yet in force.",
            "Check its standing, and state it under `report.framework_status`.",
        ),
        "identifiable_groups": Code(
            "The public summary has a group of one or two people, whose outcomes it reveals.",
            "Tell the client before it is posted.",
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
            "Rows repeat an ID. Each is counted.",
            "If they are one application's history, use `data.one_per`.",
        ),
        "duplicate_files": Code("Two data files are the same. Both are counted.", "Remove one."),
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
            "A value was read as a no because `positive` does not list it.",
            "List it under `negative` if that is right.",
        ),
        "outcome_direction": Code(
            "A decision, a score, the tiers or a model's `options` may be the wrong way round.",
            "State which way is good.",
        ),
        "truth_direction": Code(
            "The ground truth runs against the tool. It is also a question.",
            "State its `favourable`.",
        ),
        "score_out_of_range": Code(
            "A `model_score` is outside 0 to 1. It is kept.", "Ask what such a score means."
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
            "A job, place or employer is called NA, which may mean that it is not given.",
            "If it does, ask for those cells empty, or leave the rows out with `data.where`.",
        ),
        "pooling_misleads": Code(
            "Pooling jobs or employers creates, inflates, reverses or hides a gap.",
            "Read the results within jobs, or within employers.",
        ),
        "unused_filter": Code("No row has a value that `where` lists.", "Check its spelling."),
        "unused_accept": Code("`accept` answers a question that is not asked.", "Remove it."),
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
        "identifiable_amount": Code(
            "Two tables differ by one or two people, whose amounts the unrounded means reveal.",
            "Leave them out before sharing.",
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
        "incomplete_transcript": Code("Some calls have no reply.", "Run `collect` again."),
        "unusable_answers": Code(
            "Many replies were refusals, or could not be read.", "Read one with `collect --trial`."
        ),
        "answers_in_prose": Code(
            "Answers came with sentences, which may qualify them.",
            "Check some in `collect --export-answers`, or ask for JSON.",
        ),
        "answers_cut_short": Code("Written answers reached `max_tokens`.", "Raise it."),
        "model_version_changed": Code(
            "The server reported more than one version.", "Collect again, with a new `transcript`."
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
        "not_anonymised": Code(
            "`anonymise` could not find or remove a name.", "Give a `name` column."
        ),
        "first_edits": Code(
            "The transcript has the first release's edits, and today's differ.",
            "Collect again, with a new `transcript`.",
        ),
    },
}

QUESTIONS = {
    "Groups": {
        "labels.ATTRIBUTE": Code(
            "A label is on neither the framework's list nor the shared one. A letter such as `M` "
            "is then in doubt too. Where there is no list, a label such as `All` or `99`.",
            "`labels`, `unknown`, `keep`",
        ),
        "ethnicity.ATTRIBUTE": Code(
            "The `hispanic` column has something other than a yes, a no or no answer.",
            "`hispanic_codes`",
        ),
        "column.NAME": Code(
            "An unused column looks like sex, race or ethnicity, and differs from the mapped one; "
            "or it is named as an ethnicity or a number of people.",
            "`hispanic`, `column`, `count`",
        ),
    },
    "Outcomes": {
        "outcomes.KEY": Code(
            "A value is neither listed nor a plain rejection, and the column has over two values, "
            "or `negative` is given, or the value sounds undecided or like a yes; or every value "
            'is a yes or blank (`""`).',
            "`positive`, `negative`, `unknown`",
        ),
        "direction.KEY": Code(
            "A yes reads like bad news; `favourable` is `unsure`; the decision runs against the "
            "score or the ground truth; a score is named as a rank or a risk; the tiers look "
            "reversed; an amount is not named as pay or a limit.",
            "`favourable`, `higher_is_better`, `order`",
        ),
        "cutoff.score": Code(
            "With no decision, everyone or nobody reaches the cutoff, or it is a share among "
            "scores in points or the reverse.",
            "`cutoff`",
        ),
        "scales.score": Code("Many scores under 1 stand beside scores over 5.", _FILE),
        "averages.amount": Code("A row with a `count` may hold its people's mean amount.", _FILE),
        "averages.truth": Code("The same, for a ground truth that is a number.", _FILE),
        "scale.amount": Code("An amount in percent or points is always under 0.4.", "`unit`"),
    },
    "Numbers and dates": {
        "percent.COLUMN": Code("`85%` stands beside `80`.", "`percent`"),
        "decimal.COLUMN": Code("`1.200` stands beside `950`.", "`decimal`"),
        "currency.COLUMN": Code("An amount has two currencies' signs.", _FILE),
        "codes.COLUMN": Code(
            "A number such as 9999 lies far from the rest of a score, an amount or a control.",
            "`unknown`, or for a score correct the file",
        ),
        "values.COLUMN": Code("A few words stand among numbers or bands.", "`unknown`"),
        "kind.COLUMN": Code("A control's numbers may be codes.", "`categorical`"),
        "bands.COLUMN": Code("Many numbers are mixed with bands.", "`categorical`"),
        "dates.COLUMN": Code(
            "Dates are outside 1960 to 2100, are day numbers before 1990, or lie closer together "
            "with the year first.",
            "`date_format`",
        ),
        "zones.COLUMN": Code(
            "Times to be put in order are in several named zones, not all of them UTC or US ones.",
            _FILE,
        ),
    },
    "The file's layout": {
        "sheet.NAME": Code("An unread sheet holds a table.", "A list under `sheet`"),
        "formulas.COLUMN": Code("Formulas have no saved value.", "Open and save the workbook."),
        "blocks.COLUMN": Code("Each label is only in its block's first row, as in a pivot.", _FILE),
        "rows.notes": Code("Rows with no attribute look like notes or totals.", _FILE),
        "rows.above": Code("Full rows stand above the header.", "`columns`"),
        "rows.quoted": Code("A quotation mark swallows what look like further rows.", _FILE),
    },
    "A table of counts": {
        "total.COLUMN": Code("One label's counts are the sum of the others.", "`where`"),
        "rows.margins": Code("Rows that lack an attribute look like subtotals.", "`where`"),
        "counts.KEY": Code("The outcome's column may be a count, or may not.", "`count`, `column`"),
    },
    "Joins and repeats": {
        "conflicts.FILE": Code("A joined file's rows for one key disagree.", "`latest`"),
        "keys.FILE": Code("Keys match only if their case or form is ignored.", "`match`"),
        "unmatched.FILE": Code("Under 80% of the rows have a match.", "`key`, `its_key`"),
        "shared.FILE_COLUMN": Code("Both files have a column that is used.", "`FILE.COLUMN`"),
        "placeholder.FILE": Code(
            "A key such as `0` or `TBD` gives very many rows their group.", "`unknown_keys`"
        ),
        "rounded.COLUMN": Code("Keys are cut to a form such as `1.23E+11`.", _FILE),
        "rows.keys": Code("Keys of `person` or `one_per` differ only in case or form.", "`match`"),
        "rows.mixed": Code("Rows that `one_per` merges give different groups.", "`unknown_keys`"),
        "rows.crowded": Code("One ID has 20 or more rows, in different groups.", "`unknown_keys`"),
        "rows.superseded": Code(
            "`one_per` keeps a row with no favourable decision, and sets aside one that has it.",
            "`keep: best`",
        ),
        "rows.tied": Code(
            "Rows of one application differ, and `one_per` cannot tell which to keep.",
            "`date`, `keep`, `columns`",
        ),
    },
}


def remedy(warning: str) -> str:
    """What to do about a warning that has no hint of its own, if there is anything."""
    return next((own[warning].remedy for own in WARNINGS.values() if warning in own), "")
