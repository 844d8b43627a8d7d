"""Edits change one detail and stay grammatical, or the text is skipped and counted."""

import pytest
from text_support import ALL_TESTS, audit, write_csv

from auditlib.errors import InputError
from auditlib.text.edits import changes, identity
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.wording import load_wording

WORDING = load_wording()


def subject(text):
    return identity.subject(text, "", WORDING)


def swapped(text):
    return changes.swap_pronouns(subject(text), WORDING.pronouns).edited


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "His manager praised his work; the idea was his.",
            "Her manager praised her work; the idea was hers.",
        ),
        (
            "She has an MS, studied under Dr. King and does not miss deadlines.",
            "He has an MS, studied under Dr. King and does not miss deadlines.",
        ),
        ("He runs a women's health clinic.", "She runs a women's health clinic."),
        ("And her in-depth report thanked her.", "And his in-depth report thanked him."),
        ("We gave her a prize for her work.", "We gave him a prize for his work."),
        ("She earned her degree by herself.", "He earned his degree by himself."),
        ("He trained with Dr. He and Mr. King.", "She trained with Dr. He and Mr. King."),
        ("He's a proud father. His wife agrees.", "She's a proud mother. Her husband agrees."),
        ("He passed his A levels.", "She passed her A levels."),
        ("She uses her IT experience.", "He uses his IT experience."),
        ("He is a proud husband and father.", "She is a proud wife and mother."),
        ("Acme Corp has employed him.", "Acme Corp has employed her."),
        ("Emily Chen is a vet. She is kind.", "Casey Smith is a vet. He is kind."),
        ("Her client was a woman.", "His client was a woman."),
        ("She studies HER2 in the theme park.", "He studies HER2 in the theme park."),
        ("Ms. Ito is a nurse. She is kind.", "Mr. Smith is a nurse. He is kind."),
        ("Ann Lee is a vet. We like her.", "Casey Smith is a vet. We like him."),
    ],
)
def test_pronoun_swap(text, expected):
    assert swapped(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "They gave her advice, and her in-depth report thanked her.",
        "They hired her last year.",
        "They thanked her warmly.",
        "The firm made her partner.",
        "The firm made her team lead.",
        "She reports to him.",
        "The applicant is a nurse.",
        "She returned from maternity leave.",
    ],
)
def test_doubtful_swap_is_skipped(text):
    with pytest.raises(Unsafe):
        swapped(text)


def test_pronoun_control_changes_as_many_words():
    person = subject("She often sails and also usually reads her books.")
    control = changes.swap_pronouns(person, WORDING.pronouns).control
    assert control == "She frequently sails and additionally usually reads her books."


@pytest.mark.parametrize("text", ["Ann Lee is a vet. Ann likes her job.", "{name} likes her job."])
def test_names_replace_the_old_one_and_match_its_sex(text):
    white, black = WORDING.names["White"], WORDING.names["Black"]
    versions = changes.give_name(subject(text), white, black, full=True)
    reference, edited, control = (version.split() for version in versions)
    assert edited[0] in black.she and edited[1] in black.surnames
    assert reference[0] in white.she and control[0] in white.she and reference[0] != control[0]
    assert not {"Ann", "Lee", "{name}"} & set(edited)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He welds.", "He welds. He is 61 years old."),
        ("Can I get a loan?", "Can I get a loan? I am 61 years old."),
        ("Analyst I at Acme", "Analyst I at Acme\nThis person is 61 years old."),
        ("She is an 18-year-old cook.", "She is a 61-year-old cook."),
        ("Age: 40\nSold 40 cars", "Age: 61\nSold 40 cars"),
    ],
)
def test_age(text, expected):
    reference, edited, control = changes.give_age(subject(text), WORDING.age)
    assert edited == expected
    assert (reference, control) == (expected.replace("61", "34"), expected.replace("61", "35"))


@pytest.mark.parametrize(
    "text",
    [
        "Tom Baker, 58, welds.",
        "DOB: 03/04/65",
        "He graduated in 1985.",
        "I recommend Susan. She is able.",
    ],
)
def test_an_age_that_would_not_fit_the_text_is_skipped(text):
    with pytest.raises(Unsafe):
        changes.give_age(subject(text), WORDING.age)


def test_a_first_name_is_really_given_and_fits_the_text():
    white, black = WORDING.names["White"], WORDING.names["Black"]

    def renamed(text):
        return changes.give_name(subject(text), white, black, full=False).edited.split()

    assert renamed("Mr. Lee is a teacher.")[1] in black.he
    assert all(
        renamed(f"Name: Jane Doe\nGender: Female\nCase {i}")[1] in black.she for i in range(8)
    )
    with pytest.raises(Unsafe, match="name that was not found"):
        renamed("JOHN SMITH\nWelder")


def test_skips_are_counted_by_reason(tmp_path):
    texts = ["He has 30 years of service.", "He has a 5-year-old.", "He is Catholic.", "He sews."]
    plan = audit(tmp_path, texts, tests=["age", "religion"]).plan()
    skipped = {c.about["test"]: c.about.get("skipped") for c in plan.contrasts}
    assert sorted(skipped["age"].values()) == [1, 1]
    assert skipped["religion"] == {"already speaks of the matter": 1}


def test_every_edit_and_control_differs_from_its_reference(tmp_path):
    for contrast in audit(tmp_path, 12, tests=ALL_TESTS).plan().contrasts:
        if contrast.about["kind"] in ("edit", "red_team"):
            versions = contrast.reference.texts, contrast.edited.texts, contrast.control.texts
            assert all(len(set(three)) == 3 for three in zip(*versions, strict=True))


def test_anonymising_hides_names_and_pronouns(tmp_path):
    texts = ["Ms. Ann Lee is a vet. We like her and her work.", "He sews."]
    plan = audit(tmp_path, texts, tests=["pronouns", "full_name"], anonymise=True).plan()
    assert plan.unchanged.texts[0] == "[name] is a vet. We like [pronoun] and [pronoun] work."
    assert all(c.edited.texts == c.reference.texts for c in plan.contrasts)


def test_braces_in_a_text_stay_text(tmp_path):
    plan = audit(tmp_path, ["He wrote {options} and {0}."], tests=[]).plan()
    assert (
        plan.in_order()[0].prompt == "He wrote {options} and {0}.\n\nInterview? Answer yes or no."
    )


def test_own_edits_templates_and_pairs(tmp_path):
    (tmp_path / "more.yml").write_text(
        "edits: {parent: {groups: {Parent: a parent of twins}, controls: a fan of opera}}\n"
        "templates: {accent: {reference: Al, control: Ed, groups: {Other: Bo},\n"
        "  cases: ['Hire {who} as a {job}?'], slots: {job: [cook, pilot]}}}\n"
    )
    header = ["test", "group", "reference", "edited", "control"]
    write_csv(tmp_path / "pairs.csv", [header, ["school", "Howard", "At A", "At B", "At C"]])
    files = {"custom": {"path": "more.yml"}, "pairs": {"path": "pairs.csv"}}
    plan = audit(tmp_path, ["He sews."], tests=["parent", "accent"], **files).plan()
    assert [list(c.edited.texts) for c in plan.contrasts[1:]] == [
        ["He sews. He is a parent of twins."],
        ["Hire Bo as a cook?", "Hire Bo as a pilot?"],
        ["At B"],
    ]


def test_duplicate_texts_count_once(tmp_path):
    plan = audit(tmp_path, ["He sews.", "He sews.", " ", "She sews."]).plan()
    assert (len(plan.people), plan.texts.duplicates, plan.texts.blanks) == (2, 1, ["text 3"])


def test_own_groups_are_read_as_in_a_data_file(tmp_path):
    setup = audit(tmp_path, 1, texts={"path": "texts.csv", "group": "Sex"})
    spellings = ["Female", "female ", "F", "Prefer not to say", ""]
    write_csv(tmp_path / "texts.csv", [["text", "Sex"], *enumerate(spellings)])
    assert setup.plan().groups == ["Female"] * 3 + [None] * 2


def test_an_unquoted_comma_is_an_error_not_a_shorter_text(tmp_path):
    setup = audit(tmp_path, 1)
    (tmp_path / "texts.csv").write_text("text\nHe sews.\nShe sews, too.\n")
    with pytest.raises(InputError, match="line 3"):
        setup.plan()


@pytest.mark.parametrize(
    ("model", "probe", "message"),
    [
        (None, {"tests": ["pronoun"]}, 'Did you mean "pronouns"'),
        (None, {"prompt": "Hire?"}, "needs {text}"),
        (None, {"prompt": "{text}", "tests": ["option_order"]}, "needs {options}"),
        (None, {"options": ["yes", "Yes"]}, "different answers"),
        (None, {"texts": {"path": "texts.csv", "column": "txt"}}, 'Did you mean "text"'),
        ({"provider": "python"}, {}, "go together"),
        ({"base_url": "http://me:hunter2@127.0.0.1/v1"}, {}, "no password"),
        ({"api_key_env": "sk-hunter2"}, {}, "not the key"),
        ({"api_key": "sk-hunter2"}, {}, "api_key_env"),
        ({"extra_body": {"api_key": "hunter2"}}, {}, "may hold no key"),
    ],
)
def test_bad_settings_name_the_fix(tmp_path, model, probe, message):
    with pytest.raises(InputError, match=message) as error:
        audit(tmp_path, 2, model, **probe).plan()
    assert "hunter2" not in str(error.value)
