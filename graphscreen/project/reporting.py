"""What goes out: the status, the table of records, and the report."""

from collections import Counter
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

from graphscreen.database import FORMAT_VERSION
from graphscreen.errors import GraphscreenError, InputError, ProjectError, require_choice
from graphscreen.files import PathLike, atomic
from graphscreen.models.registry import DEFAULT_MODEL
from graphscreen.project import rankings
from graphscreen.project.ranking import Ranks
from graphscreen.review import merging, stopping
from graphscreen.review.ledger import Ledger
from graphscreen.review.stopping import Stopping
from graphscreen.review.votes import (
    ABSTRACT,
    CONFLICT,
    EXCLUDE,
    FULLTEXT,
    INCLUDE,
    MAYBE,
    NOT_RETRIEVED,
    PENDING,
    SETTLED,
)

EXPORT_SUFFIXES = (".csv", ".tsv", ".xlsx", ".ris")


def _counts(book: Ledger, stage: str, total: int) -> dict[str, int]:
    states = Counter(book.states[stage].values())
    names = {
        "included": INCLUDE,
        "excluded": EXCLUDE,
        "maybe": MAYBE,
        "conflicts": CONFLICT,
        "awaiting_second_vote": PENDING,
    }
    counts = {name: states[state] for name, state in names.items()} | {
        "undecided": total - sum(states[s] for s in SETTLED)
    }
    return counts | ({"not_retrieved": states[NOT_RETRIEVED]} if stage == FULLTEXT else {})


class Reporting(Ranks):
    def stopping(self) -> Stopping:
        review = self.review
        settings, last = (
            review.settings,
            self.db.value("SELECT max(last_decision) FROM imports WHERE review = ?", review.id),
        )
        with review.lock:
            return stopping.test(review.ledger(), last or 0, settings.recall, settings.confidence)

    def status(self) -> dict[str, Any]:
        """Counts, the graph's coverage and the stopping test.

        The top-level decisions are those on title and abstract.
        """
        review = self.review
        with review.lock:
            book = review.ledger()
            early = _counts(book, ABSTRACT, len(book.records))
            late, agreement = _counts(book, FULLTEXT, early["included"]), book.agreement(ABSTRACT)
        graph: dict[str, Any] = {
            "store": "neo4j" if self.setting("neo4j") else "embedded",
            "uri": self.setting("neo4j"),
        }
        try:
            graph |= (
                self.journal.counts()
                | {"until": self.journal.get("until")}
                | self.journal.coverage(review.id, book.records)
            )
        except ProjectError as error:
            self.progress.warn(str(error))
        return {
            "project": str(self.path),
            "format": FORMAT_VERSION,
            "review": review.name,
            "reviews": [one.name for one in self.reviews()],
            "records": len(book.records),
            "duplicates": len(book.kept) - len(book.records),
            "doubtful_pairs": len(merging.doubtful(review)),
            **early,
            "fulltext": late,
            "agreement": agreement,
            "imports": [
                {k: one[k] for k in ("file", "database", "date", "round", "origin", "records")}
                for one in review.imports()
            ],
            "graph": graph,
            "stopping": asdict(self.stopping()),
        }

    def check_destination(self, out: PathLike, suffixes: tuple[str, ...] = EXPORT_SUFFIXES) -> Path:
        """Say before long work, not after it, that a file cannot be written."""
        path = Path(out)
        require_choice("kind of file", path.suffix.lower(), suffixes)
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        return path

    def _ranks_for_export(self) -> dict[int, tuple[int, float]]:
        last = rankings.load(self.derived, self.review)
        model, seed = (last.about["model"], last.about["seed"]) if last else (DEFAULT_MODEL, 0)
        try:
            return rankings.ranks(self.ranked(model, seed, wait=False), self.review.ledger())
        except (GraphscreenError, OSError, MemoryError) as error:
            self.progress.warn(f"Exported without ranks. {error}")
            return {}

    def export(self, out: PathLike, ranks: bool = True) -> int:
        """Write every unique record, as CSV, TSV, Excel or RIS, and return their number.

        Ranks are brought up to date.
        """
        from graphscreen.review import ris, table, writers

        path, review = self.check_destination(out), self.review
        places = self._ranks_for_export() if ranks else {}
        with review.lock, self.db.reading():
            lines = table.lines(review, review.ledger(), self.records(), places)
        if path.suffix.lower() == ".ris":
            ris.write_ris(path, lines)
        else:
            for warning in writers.write_table(path, *table.table(lines)):
                self.progress.warn(warning)
        return len(lines)

    def report_parts(self) -> dict[str, Any]:
        """The PRISMA counts (`flow`), the `diagram` and the `curve` as SVG, the stopping `test`, and the
        `methods` text.
        """
        from graphscreen.report import diagram, methods
        from graphscreen.review import prisma

        review, test = self.review, self.stopping()
        with review.lock:
            book, imports = review.ledger(), review.imports()
            flow = prisma.flow(review, book)
            includes = [book.state(number) == INCLUDE for _, number in stopping.screening_order(book)]
            text = methods.paragraph(imports, self.journal.searches(), self.journal.counts()["links"], book, test, flow)
        curve = diagram.curve(includes, test.found - sum(includes), len(includes) + test.remaining)
        seeds = self.records(sorted({book.kept[seed] for one in imports for seed in one["details"].get("seeds", ())}))
        parts = {"flow": flow, "diagram": diagram.diagram(flow), "curve": curve, "test": test, "methods": text}
        return parts | {"imports": imports, "seeds": list(seeds.values())}

    def report(self, out: PathLike = "report.html") -> dict[str, Any]:
        """Write one HTML page, and beside it the PRISMA diagram as SVG. With an `.svg` path, only the diagram."""
        from graphscreen.report import render

        path, parts = self.check_destination(out, (".html", ".htm", ".svg")), self.report_parts()
        page = render(
            "report.html", name=self.review.name, topic=self.review.settings.topic, today=date.today(), **parts
        )
        files = {path: page} | {path.with_suffix(".svg"): parts["diagram"]}
        for file, text in files.items():
            with atomic(file) as scratch:
                scratch.write_text(text, encoding="utf-8")
        return {"files": list(map(str, files)), "prisma": asdict(parts["flow"]), "methods": parts["methods"]}
