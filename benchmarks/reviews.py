"""Generated reviews of any size.

The words are nonsense, but their number, frequencies and pairing are like real text's.
"""

import csv

import numpy as np

_SYLLABLES = [a + b for a in "bcdfghklmnprstv" for b in ("a", "e", "i", "o", "u", "ar", "en", "ol")]


def _word(number):
    return _SYLLABLES[number % 120] + (_word(number // 120) if number >= 120 else "")


def records(size, duplicates=0.0, labelled=0.0, seed=0):
    """Rows with about 200 words each. `truth` is the same for duplicates, and one record in 25 is `relevant`."""
    random = np.random.default_rng(seed)
    words = np.array([_word(number) for number in range(200_000)], object)
    rows = []
    for number in range(size):
        if rows and random.random() < duplicates:
            twin = rows[random.integers(len(rows))]
            rows.append(twin | {"title": twin["title"].upper() + ".", "doi": twin["doi"] * (random.random() < 0.5)})
            continue
        relevant = random.random() < 0.04
        drawn = (len(words) ** random.random(200)).astype(int)
        drawn[1::2] = np.where(random.random(100) < 0.6, (drawn[::2] * 7 + 1) % (drawn[::2] + 50), drawn[1::2])
        drawn[20 : 20 + 6 * relevant] = random.integers(300, 400, 6 * relevant)
        page = random.integers(1, 3000)
        rows.append(
            {
                "title": " ".join(words[drawn[:12]]).capitalize(),
                "abstract": " ".join(words[drawn[12:]]),
                "authors": "; ".join(f"{name.title()}, A." for name in words[random.integers(120, 60_000, 4)]),
                "year": random.integers(1990, 2026),
                "journal": "Journal of " + words[random.integers(200, 2200)],
                "volume": random.integers(1, 90),
                "pages": f"{page}-{page + 8}",
                "doi": f"10.5555/{seed}.{number}",
                "label_included": int(relevant) if random.random() < labelled else "",
                "truth": number,
                "relevant": int(relevant),
            }
        )
    return rows


def write_csv(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_ris(path, rows):
    tags = {"TI": "title", "AB": "abstract", "PY": "year", "T2": "journal", "VL": "volume", "SP": "pages", "DO": "doi"}
    with open(path, "w") as file:
        for row in rows:
            lines = [f"AU  - {name}" for name in row["authors"].split("; ")] + [
                f"{tag}  - {row[name]}" for tag, name in tags.items()
            ]
            file.write("\n".join(["TY  - JOUR", *lines, "ER  - ", "", ""]))


def write_links(path, size, seed=0):
    """Thirty references per record, a tenth of them to other records."""
    random = np.random.default_rng(seed)
    cited = (size * 20 * random.random(size * 30) ** 2).astype(int)
    inside = random.random(len(cited)) < 0.1
    with open(path, "w") as file:
        file.write("citing,cited\n")
        file.writelines(
            f"10.5555/{seed}.{n // 30},{f'10.5555/{seed}.{to // 20}' if own else to + 1}\n"
            for n, (to, own) in enumerate(zip(cited, inside))
        )
    return path
