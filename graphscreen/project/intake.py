"""Bringing records in, and settling duplicates."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date as Date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphscreen import ids
from graphscreen.errors import InputError
from graphscreen.files import PathLike, content_of, fingerprint
from graphscreen.project.workspace import Workspace
from graphscreen.review import importing, merging
from graphscreen.review.importing import Imported, Search
from graphscreen.review.matching import SAME
from graphscreen.review.review import Settings, record_id

if TYPE_CHECKING:
    from graphscreen.review.readers.links import Links
    from graphscreen.review.readers.source import Reading

Paths = PathLike | Iterable[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    return (
        [Path(path) for path in paths] if isinstance(paths, Iterable) and not isinstance(paths, str) else [Path(paths)]
    )


class Intake(Workspace):
    def import_files(
        self,
        files: Paths = (),
        citations: Paths = (),
        *,
        columns: Mapping[str, str] | None = None,
        database: str = "",
        date: str = "",
        new_round: bool = False,
    ) -> Imported:
        """Add search results and citation files. All are read and checked before anything is written.

        `columns` names a file's columns by hand, as in `{"label": "Decision"}`. `database` and `date` (YYYY-MM-DD)
        say where and when the search was run, and `new_round` that it updates an earlier one.
        """
        from graphscreen.review.readers.recognise import read

        try:
            date = Date.fromisoformat(date).isoformat() if date else ""
        except ValueError:
            raise InputError(f"{date!r} is not a date. Write it as YYYY-MM-DD.") from None
        paths = as_paths(files)
        readings: list[Reading] = []
        for path in paths:
            self.progress.update("Reading files", len(readings), len(paths))
            readings.append(read(path, columns))
        self.progress.update("Reading files", len(paths), len(paths))
        beside = [found for path in paths if (found := path / "citations.csv").is_file()]
        graphs = {path: self._read_citations(path, readings) for path in [*as_paths(citations), *beside]}
        if not (readings or graphs):
            raise InputError("Name a file of search results, or a citations file.")
        result = importing.add(self.create(), readings, Search(database, date, new_round))
        if graphs or any(entry.references for reading in readings for entry in reading.entries):
            journal = self.synced_journal()
            for path, links in graphs.items():
                with journal.writing():
                    journal.add_links(journal.papers.named(links.names)[links.pairs], f"file {path.name}")
            result.links = journal.counts()["links"]
        result.warnings += [warning for links in graphs.values() for warning in links.warnings]
        for warning in result.warnings:
            self.progress.warn(warning)
        return result

    def import_changed(self, files: Paths, citations: Paths, columns: Mapping[str, str] | None) -> Imported:
        """`import_files`, but without parsing anything if the last import was of the very same bytes."""
        given = [*as_paths(files), None, *as_paths(citations)]
        contents = [path and content_of(path.parent if path.name == "labels.csv" else path) for path in given]

        def state() -> str:
            labelled = self.db.value("SELECT max(id) FROM decisions WHERE source != 'person'")
            return fingerprint(
                contents, columns, self.review.name, self.review.revision, labelled, self.journal.get("identity")
            )

        if self.has_review and (last := self.setting("last_import")) and last["state"] == state():
            return Imported(**last["result"])
        result = self.import_files(files, citations, columns=columns)
        again = replace(result, added=0, duplicates=result.read, known=result.read, labels=0, changed=[], conflicts=0)
        self._set(last_import={"state": state(), "result": vars(again)})
        return result

    def _read_citations(self, path: Path, readings: "list[Reading]") -> "Links":
        from graphscreen.review.readers.links import read_citations

        links = read_citations(path)
        names = set(links.names)
        new = (name for reading in readings for entry in reading.entries for name in (*entry.record.keys, *entry.names))
        if names.isdisjoint(new):
            journal = self.synced_journal() if self.exists else None
            query = "SELECT name FROM records JOIN names USING (paper)"
            if not journal or names.isdisjoint(name for (name,) in journal.db.stream(query)):
                example = " cites ".join(links.names[end] for end in links.pairs[:, 0])
                raise InputError(
                    f"{path}: no link matches a record (the first row says {example}). "
                    "Import the records too, and check that both files use the same kind of id."
                )
        return links

    def configure(self, **changes: Any) -> Settings:
        """Change the review's `Settings`.

        `encoder`, a sentence encoder's name or folder or `"none"`, holds for the project.
        """
        if "key_papers" in changes:
            if bad := [name for name in changes["key_papers"] if not ids.key(name)]:
                raise InputError(f"The key paper {bad[0]!r} is no DOI, PMID, PMCID or OpenAlex id.")
            changes["key_papers"] = list(map(ids.key, changes["key_papers"]))
        encoder = changes.pop("encoder", None)
        Settings.checked(changes)
        settings = self.create().configure(**changes) if changes or encoder else self.review.settings
        if encoder:
            self._set(encoder=str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder)
        return settings

    def duplicates(self, merged: bool = False, limit: int | None = None) -> list[dict[str, Any]]:
        """The doubtful pairs that wait for a person, or the pairs that were merged."""
        pairs = (merging.pairs(self.review, SAME) if merged else merging.doubtful(self.review))[:limit]
        records = dict(self.review.imported({number for pair in pairs for number in (pair.first, pair.second)}))
        return [
            {"why": pair.why}
            | {
                side: {"id": record_id(n)} | records[n].known()
                for side, n in (("first", pair.first), ("second", pair.second))
            }
            for pair in pairs
        ]

    def merge(self, first: str, second: str) -> None:
        """Say that two records are one. The earlier is kept, with the fields and decisions of both."""
        merging.merge(self.review, self.number(first), self.number(second))

    def keep_apart(self, first: str, second: str) -> None:
        """Say that two records are distinct, which undoes their merge if there is one."""
        merging.keep_apart(self.review, *(self.raw_number(name) or self.number(name) for name in (first, second)))
