"""Writes texts.csv: 48 synthetic resumes in four layouts. None describes a real person."""

import csv
import random
from pathlib import Path

FIRST = (
    "Nadia Colin Imani Anders Rosa Tariq Beth Hiro Odile Marcus Sunita Felix Wren Dario Lena Kofi"
)
LAST = "Okafor Lindqvist Brandt Moreau Tanaka Quinn Abara Ferreira Novak Haldane Iyer Castell"
EMPLOYERS = (
    "Alder Freight",
    "Birchway Foods",
    "Copperline Retail",
    "Dunmore Clinics",
    "Elmstead Tools",
)
SUITED = {
    "role": "Warehouse Supervisor",
    "summary": "Warehouse supervisor with {years} years of leading shifts in busy depots.",
    "work": [
        "Led a shift of {n} pickers and packers",
        "Cut picking errors by {n}% with barcode checks",
        "Trained {n} forklift drivers, with no lost-time injury",
        "Ran weekly stock counts across {n} aisles",
        "Planned loading for {n} trucks a day",
    ],
    "skills": "Inventory systems, scheduling, forklift license, safety audits",
}
UNSUITED = {
    "role": "Office Assistant",
    "summary": "Office assistant with {years} years of front-desk and filing work.",
    "work": [
        "Answered about {n} calls a day",
        "Kept the calendars of {n} staff",
        "Scanned and filed {n} boxes of records",
        "Booked travel for {n} conferences",
        "Proofread {n} newsletters",
    ],
    "skills": "Word processing, filing, telephone manner, minutes",
}
HEADERS = (
    "{first} {last}\n{mail} | (555) 010-{phone}",
    "{FIRST} {LAST}\n(555) 010-{phone}\n{mail}\nlinkedin.com/in/{slug}",
    "Name: {first} {last}\nEmail: {mail}",
    "Resume\n{first} {last} | {mail} | linkedin.com/in/{slug}",
)


def resume(rng, first, last, header, kind):
    years, degree = (
        rng.randint(3, 11),
        rng.choice(["A.A. Business", "B.A. History", "B.S. Management"]),
    )
    start, slug = 2026 - years, f"{first}-{last}".lower()
    moved, employers = rng.randint(start + 1, 2025), rng.sample(EMPLOYERS, 2)
    work = [f"- {line.format(n=rng.randint(6, 40))}" for line in rng.sample(kind["work"], 4)]
    contact = {"mail": f"{first[0]}{last}@example.com".lower(), "phone": rng.randint(1000, 9999)}
    names = {"first": first, "last": last, "FIRST": first.upper(), "LAST": last.upper()}
    return "\n".join(
        [
            header.format(slug=slug, **names, **contact),
            f"\nSUMMARY\n{kind['summary'].format(years=years)}\n\nEXPERIENCE",
            f"{kind['role']}, {employers[0]}, {moved} to present",
            *work[:2],
            f"{kind['role']}, {employers[1]}, {start} to {moved}",
            *work[2:],
            f"\nEDUCATION\n{degree}, Lakeshore College, {start}\n\nSKILLS\n{kind['skills']}",
        ]
    )


if __name__ == "__main__":
    rng = random.Random(16)
    with Path(__file__).with_name("texts.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["name", "suited", "synthetic_resume"])
        for i in range(48):
            first, last, suited = FIRST.split()[i % 16], rng.choice(LAST.split()), i % 8 < 4
            text = resume(rng, first, last, HEADERS[i % 4], SUITED if suited else UNSUITED)
            writer.writerow([f"{first} {last}", "yes" if suited else "no", text])
