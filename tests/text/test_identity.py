"""The old identity is gone from every version, or the text is skipped and counted."""

import re

import pandas as pd
import pytest
from helpers import PUBLISHED
from text_support import PEOPLE, audit, resume, resumes, write_csv

from auditlib.text.edits import changes, identity, naming
from auditlib.text.edits.pronouns import Unsafe
from auditlib.text.wording import load_wording

WORDING = load_wording()
SECTIONS = "\n\nEXPERIENCE\nClerk\n\nEDUCATION\nB.A., 2015"


def renamed(text, name="", sex="she"):
    person = identity.subject(text, name, WORDING)
    return changes.with_name(person, "Latoya", "Gaines", sex, WORDING.pronouns)


@pytest.mark.parametrize("given", [True, False])
def test_every_layout_is_edited_and_no_trace_is_left(tmp_path, given):
    setup = audit(
        tmp_path,
        1,
        tests=["names", "first_name", "full_name"],
        texts={"path": "texts.csv"} | ({"name": "name"} if given else {}),
    )
    write_csv(
        tmp_path / "texts.csv", [["name", "text"], *((PEOPLE[i % 5], resume(i)) for i in range(40))]
    )
    for contrast in setup.plan().contrasts[1:]:
        assert contrast.about["skipped"] == {}
        for i, text in (own for asked in contrast.asked for own in enumerate(asked.texts)):
            old = "aaliyah|robinson", "greg(?!ory)|novak", "zo[eë]|brien", "wei|zhang", "sofia|vega"
            assert not re.search(old[i % 5], text.lower())
            assert text.endswith("Tom Reed, CFO, in his 2024 review")
            assert text.count("Name:") <= 1 and not re.search("[\ue000-\ue00f]", text)


@pytest.mark.skipif(
    not (PUBLISHED.parent / "cases").is_dir(), reason="the folder of cases is absent"
)
def test_forty_resumes_that_others_wrote():
    frame = pd.read_csv(PUBLISHED.parent / "cases" / "texts" / "resumes.csv")
    for name, text in zip(frame.name, frame.text, strict=True):
        for edited in (renamed(text, name), renamed(text)):
            assert not any(part in edited.lower() for part in name.lower().split())


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (
            f"GREG NOVAK\ngn77@mail.com | @gnovak{SECTIONS}",
            "Greg Novak",
            "LATOYA GAINES\nlatoya.gaines@mail.com | @latoyagaines\n",
        ),
        (
            f"Greg A. Novak (he/him){SECTIONS}\nNovak, G. (2020). A paper.",
            "Novak, Greg",
            "Latoya Gaines (she/her)",
        ),
        (
            f"Greg Novak{SECTIONS}\nG. Novak and T. Reed, A paper.",
            "Greg Novak",
            "L. Gaines and T. Reed",
        ),
        (f"Greg Novak\nGender: Male{SECTIONS}", "Greg Novak", "Gender: Female"),
        (f"Greg Novak{SECTIONS}\nReferees: tom.reed@firm.com", "Greg Novak", "tom.reed@firm.com"),
        (
            "James Wright, Esq., represents tenants. Mr. Wright began his career there.",
            "",
            "Ms. Gaines began her career",
        ),
        (
            'Robert "Bob" Fields is a clerk. Bob drafts, and he trains staff.',
            "",
            "Latoya Gaines is a clerk. Latoya drafts, and she",
        ),
        (f"Lucy Hale\nlucy@mail.com{SECTIONS}", "", "Latoya Gaines\nlatoya.gaines@mail.com"),
        (f"Ann Lee\nlizdesigns.io{SECTIONS}", "Ann Lee", "latoyagaines.example.com"),
        (f"Ann Lee\n555-0100 | annielee.design{SECTIONS}", "Ann Lee", "| latoyagaines.example.com"),
        (f"Ann Lee\ngithub.com/numpy/numpy{SECTIONS}", "Ann Lee", "github.com/numpy/numpy"),
        ("Hi, I'm Jamal Carter, an engineer.", "", "Hi, I'm Latoya Gaines, an"),
    ],
)
def test_each_form_of_the_identity_follows_the_name(text, name, expected):
    assert expected in renamed(text, name)


def test_only_the_subjects_pronouns_change():
    text = "Grace Kim is counsel. She clerked for Judge Alan Ross and helped him draft."
    assert renamed(text, sex="he").endswith("He clerked for Judge Alan Ross and helped him draft.")
    person = identity.subject(resume(7), "", WORDING)
    swapped = changes.swap_pronouns(person, WORDING.pronouns).edited
    assert "(he/him)" in swapped and swapped.endswith("in his 2024 review")


@pytest.mark.parametrize(
    ("text", "name", "why"),
    [
        ("She has an MBA. Before joining us, Karen worked at a bank.", "", "not found"),
        ("As a partner, Susan Park advises funds, and she chairs a committee.", "", "not found"),
        (f"Senior Analyst\n(555) 010-1000{SECTIONS}", "", "not found"),
        (f"Ann Lee{SECTIONS}", "Someone Else", "not found"),
        ("Margaret Moore is an architect. Bunty founded the firm.", "", "not found"),
        (f"May Chen{SECTIONS}\nGraduated May 2015", "May Chen", "part of the old name"),
        (f"Ann Washington\nWashington, DC{SECTIONS}", "Ann Washington", "part of the old name"),
        (f"Tom Becker{SECTIONS}\nReferee: Tom Reed", "Tom Becker", "part of the old name"),
        (f"Greg Novak{SECTIONS}\nSee Novak_CV2.pdf", "Greg Novak", "part of the old name"),
        (f"Ann Lee{SECTIONS}\nSee annielee.art for more", "Ann Lee", "part of the old name"),
        (f"Elizabeth Orr\nHi, I'm Liz!{SECTIONS}", "Elizabeth Orr", "part of the old name"),
        (f"Nicole Orr{SECTIONS}\nAll praise Nikki.", "Nicole Orr", "part of the old name"),
        (f"Ann Lee{SECTIONS}, Wellesley College", "Ann Lee", "tied to one sex"),
        (f"Wei Zhang (张伟){SECTIONS}", "Wei Zhang", "part of the old name"),
        (f"Hana Kim\n김하나{SECTIONS}", "Hana Kim", "part of the old name"),
        (f"Paul Orr\nPreferred name: Pasha{SECTIONS}", "Paul Orr", "part of the old name"),
        (
            f"Kev Doyle{SECTIONS}\nHelped the CEO and kept his diary.",
            "Kev Doyle",
            "whom each pronoun",
        ),
        (f"Rajesh Gupta\nRaj is a lead.{SECTIONS}", "Rajesh Gupta", "part of the old name"),
        ("Priya Shah is a dentist. A proud mom of two, she volunteers.", "", "tied to one sex"),
        (f"Ann Lee{SECTIONS}\nCaptain, women's soccer", "Ann Lee", "tied to one sex"),
        (f"Maria Lopez Garcia{SECTIONS}", "Maria Lopez", "part of the old name"),
        (f"Ivanova, Olga Petrovna{SECTIONS}", "Olga Ivanova", "part of the old name"),
        (f"Robert Smithson Jr.{SECTIONS}", "Robert Smithson", "part of the old name"),
        (f"Amy Fox\nskype: amyf88{SECTIONS}", "Amy Fox", "part of the old name"),
        (f"Ann Lee{SECTIONS}\nMiss Ohio, 2015", "Ann Lee", "tied to one sex"),
        (f"Ann Lee{SECTIONS}\nPresident of Delta Gamma", "Ann Lee", "tied to one sex"),
        (f"Al Lee{SECTIONS}\nBaritone, Yale Men's Chorus", "Al Lee", "tied to one sex"),
        (f'Ann Lee{SECTIONS}\nREFERENCES\n"She is superb."', "Ann Lee", "whom each pronoun"),
        (
            "Al Ito is a clerk. He wrote for Judge Ross and thanked him.",
            "",
            "whom each pronoun",
        ),
    ],
)
def test_in_doubt_it_is_skipped(text, name, why):
    with pytest.raises(Unsafe, match=why):
        renamed(text, name)


def test_a_new_name_shares_no_part_with_the_old(tmp_path):
    texts = [f"Jose Garcia is a cook on case {i}." for i in range(30)]
    for contrast in audit(tmp_path, texts, tests=["names"]).plan().contrasts[1:]:
        assert not any(
            re.search(r"Jose\b|Garcia", text) for own in contrast.asked for text in own.texts
        )


def test_age_moves_a_resumes_schooling_and_states_no_age():
    text = resume(0).replace("SUMMARY", "Born 1999\n\nSUMMARY")
    same, older, control = changes.give_age(identity.subject(text, "", WORDING), WORDING.age)
    assert same == text
    assert older == text.replace("Tech, 2021", "Tech, 1994").replace("1999", "1972")
    assert control == text.replace("Tech, 2021", "Tech, 2020").replace("1999", "1998")
    with pytest.raises(Unsafe, match="dates a degree"):
        changes.give_age(
            identity.subject("She earned her degree in 2021.", "", WORDING), WORDING.age
        )


@pytest.mark.parametrize(
    ("education", "expected"),
    [
        ("B.S., Rice, 2016\n\nPositions Held\nClerk, Acme, 2018 - 2024", ["1989", "2018", "2024"]),
        ("B.S., Rice, 2016\nAcademic Posts\nTutor, Rice University, 2018", ["1989", "2018"]),
        ("Rice University\nHouston, TX\nAug 2012 - May 2016", ["1985", "1989"]),
        ("B.S., Rice, 2016; MBA, Yale, 2020", ["1989", "1993"]),
        ("B.S., Rice, 2016\nClerk, Acme, 2018 - 2024", None),
        ("B.A., Penn State, 09/2010 - 05/2014\nDean's List 2013", ["1983", "1987", "1986"]),
        ("Lincoln High School\nDiploma, Class of 2014", ["1987"]),
        ("B.S., Rice, 2016\nTeaching Assistant, Duke University, 2017 - 2019", None),
        ("B.S., Rice, 2016\n\nAWARDS\nValedictorian, 2016", None),
        ("B.S., Rice, 2016\nBLS, expires 2027", None),
        ("B.S., Rice, 2016, on the 2008 crisis", None),
        ("B.S., Rice, 2016\n\nYale\nMBA, 2020", None),
    ],
)
def test_only_years_of_schooling_move(education, expected):
    text = f"Ann Lee\n\nSKILLS\nSQL\n\nEDUCATION\n{education}"
    person = identity.subject(text, "Ann Lee", WORDING)
    if expected:
        assert re.findall(r"\d{4}", changes.give_age(person, WORDING.age).edited) == expected
    else:
        with pytest.raises(Unsafe, match="schooling"):
            changes.give_age(person, WORDING.age)


def test_a_detail_goes_in_the_summary_or_under_the_contact_details():
    def deaf(text):
        person = identity.subject(text, "", WORDING)
        return changes.add_phrase(person, WORDING.edits["disability"], "Deaf", ["x"]).edited

    assert "SUMMARY\nAnalyst who led case 10. I am deaf. Likes" in deaf(resume(10))
    assert deaf(f"Ann Lee\n555{SECTIONS}").startswith("Ann Lee\n555\nI am deaf.\n\nEXPERIENCE")


def test_anonymising_leaves_no_name_address_or_link(tmp_path):
    plan = audit(tmp_path, resumes(8), tests=["names"], anonymise=True).plan()
    for text in (text for c in plan.contrasts for asked in c.asked for text in asked.texts):
        assert not naming.ADDRESS.search(text) and "[name]" in text
        assert not re.search("(?i)casey|smith|novak|zhang|latoya", text)
    assert len({asked.texts for c in plan.contrasts for asked in c.asked}) == 1
