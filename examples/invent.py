"""Invents the example review. No paper, author, journal or citation in it is real.

python examples/invent.py writes search.csv and citations.csv beside this file.
"""

import csv
import random
from pathlib import Path

EXERCISES = ["balance training", "tai chi", "strength exercise", "home exercise", "dance classes", "gait training"]
OTHER_CARE = ["vitamin D", "medication review", "cataract surgery", "hip protectors", "home visits", "bed alarms"]
OLD = ["older adults", "older women", "frail older people", "care home residents", "people over 75"]
YOUNG = ["young athletes", "office workers", "children", "construction workers", "soldiers"]
FALLS = ["falls", "fall rates", "injurious falls", "recurrent falls"]
OTHER_OUTCOMES = ["blood pressure", "sleep quality", "mood", "knee pain", "memory", "bone density"]
PLACES = ["rural", "urban", "coastal", "northern", "island", "suburban", "mountain", "riverside"]
DESIGNS = {
    "a randomised trial": "We randomly assigned {n} {who} to {what} or usual care for {months} months.",
    "a cohort study": "We followed {n} {who} for {months} months and recorded their use of {what}.",
    "a narrative review": "We discuss {n} earlier papers on {what} among {who}.",
    "an interview study": "We interviewed {n} {who} about their experience of {what}.",
}
SYLLABLES = ["an", "bel", "cor", "dra", "el", "fen", "gar", "hol", "is", "jor", "kel", "lun", "mar", "nor", "ost"]


def invent(size=240, labelled=0.3, seed=0):
    """Rows and links of a review of exercise trials against falls in old age. `truth` has every label."""
    rng, rows, links = random.Random(seed), [], []
    for number in range(size):
        wanted = [True] * 4 if rng.random() < 0.08 else [rng.random() < 0.45 for _ in range(4)]
        choices = zip(
            wanted, (EXERCISES, OLD, FALLS, list(DESIGNS)[:1]), (OTHER_CARE, YOUNG, OTHER_OUTCOMES, list(DESIGNS)[1:])
        )
        what, who, outcome, design = (rng.choice(fitting if fits else other) for fits, fitting, other in choices)
        method = DESIGNS[design].format(n=rng.randint(30, 900), who=who, what=what, months=rng.randint(3, 24))
        names = ["".join(rng.sample(SYLLABLES, 3)).title() for _ in range(4)]
        rows.append(
            {
                "title": (
                    f"{what[0].upper()}{what[1:]} and {outcome} in {rng.choice(PLACES)} {who}: {design} in {names[0]}"
                ),
                "abstract": f"Invented example. Little is known about how {what} affects {outcome} in {who}. {method} "
                f"The main outcome was {outcome}, measured every {rng.randint(2, 8)} weeks. "
                f"We found a {rng.choice(['small', 'moderate', 'large', 'doubtful'])} change of {rng.randint(2, 40)}%. "
                f"Services should {rng.choice(['consider', 'study', 'not yet offer'])} {what}.",
                "authors": "; ".join(f"{name}, {rng.choice('ABEJKMRS')}." for name in names[1:]),
                "year": 2000 + number * 24 // size,
                "journal": "Invented Journal of " + rng.choice(["Ageing", "Movement", "Public Health", "Care"]),
                "doi": f"10.5555/invented.{number}",
                "label_included": int(all(wanted)) if rng.random() < labelled else "",
                "truth": int(all(wanted)),
            }
        )
        themes = [what, who, outcome, *["classic"] * 3 * all(wanted)]
        cited = {
            f"10.5555/invented.{theme.replace(' ', '-')}.{rng.randint(1, 6)}" for theme in themes for _ in range(2)
        }
        alike = [row["doi"] for row in rows[-400:-1] if row["truth"] == rows[-1]["truth"]]
        links += [(rows[-1]["doi"], doi) for doi in sorted(cited) + rng.sample(alike, min(2, len(alike)))]
    return rows, links


def write(folder, rows, links, name="search.csv"):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(
            file, [name for name in rows[0] if name != "truth"], extrasaction="ignore", lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(rows)
    with (folder / "citations.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("citing", "cited"), *links])
    return folder / name, folder / "citations.csv"


if __name__ == "__main__":
    write(Path(__file__).parent, *invent())
