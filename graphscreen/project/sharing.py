"""A project as one file: for backup, or for a colleague whose decisions come back."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphscreen.errors import InputError
from graphscreen.files import PathLike, atomic
from graphscreen.project.workspace import JOURNAL_FILE, PROJECT_FILE, Workspace
from graphscreen.review import ledger
from graphscreen.review.ledger import IMPORT, Decision
from graphscreen.review.review import Review
from graphscreen.review.votes import CONFLICT, STAGES
from graphscreen.text import squeeze

MAX_UNPACKED_BYTES = 50_000_000_000


def _extract(pack: PathLike, folder: Path, names: Sequence[str]) -> None:
    try:
        with zipfile.ZipFile(pack) as archive:
            archive.getinfo(PROJECT_FILE)
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{pack} unpacks to more than 50 GB, the limit.")
            archive.extractall(folder, [name for name in names if name in archive.namelist()])
    except (OSError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{pack} cannot be unpacked as a file made by `graphscreen pack` ({error}).") from error


def _counterparts(theirs: Review, ours: Review) -> dict[int, int]:
    """Our record for each of theirs: the same content, under the same number if possible."""
    query = "SELECT id, fingerprint FROM records WHERE review = ? ORDER BY id DESC"
    own = dict(ours.db.rows(query, ours.id))
    first = {content: number for number, content in own.items()}
    return {
        n: n if own.get(n) == content else first[content]
        for n, content in theirs.db.rows(query, theirs.id)
        if content in first
    }


class Sharing(Workspace):
    def pack(self, out: PathLike) -> None:
        """Write the records, decisions, settings and crawl journal of all reviews to one zip file."""
        if Path(out).resolve() in (self.db.path.resolve(), self.journal.db.path.resolve()):
            raise InputError(f"{out} is part of the project. Choose another name.")
        with (
            atomic(out) as scratch,
            tempfile.TemporaryDirectory(dir=scratch.parent) as folder,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for database in (self.journal.db, self.db):  # the journal first, so that it is never ahead
                database.copy_to(copy := Path(folder, database.path.name))
                archive.write(copy, copy.name)

    def unpack(self, pack: PathLike) -> None:
        """Make this project, which must not exist yet, from a packed one. It uses the embedded store."""
        if self.exists:
            raise InputError(f"{self.path} is a project already. Unpack into a new folder, with --project.")
        with tempfile.TemporaryDirectory() as folder:
            _extract(pack, Path(folder), (JOURNAL_FILE, PROJECT_FILE))
            copy = Workspace(folder)
            copy._set(neo4j=None, encoder=None)  # a file from elsewhere must not choose a server or a model to load
            copy.db.close()
            for name in (JOURNAL_FILE, PROJECT_FILE):
                if Path(folder, name).exists():
                    with atomic(self.path / name) as scratch:
                        shutil.copyfile(Path(folder, name), scratch)

    def merge_decisions(self, pack: PathLike, reviewer: str | None = None) -> dict[str, Any]:
        """Add the decisions of a colleague's packed copy that are not here yet, under `reviewer` or their own names."""
        review = self.review
        with tempfile.TemporaryDirectory() as folder:
            _extract(pack, Path(folder), [PROJECT_FILE])
            copy = Workspace(folder)
            theirs = Workspace(folder, review.name if len(copy.reviews()) > 1 else None).review
            ours, log = _counterparts(theirs, review), theirs.ledger().log
            theirs.db.close()
            copy.db.close()
        if not ours:
            raise InputError(
                f"{pack} shares no record with the review {review.name}. Check that it is a copy of this project."
            )

        def adopted(one: Decision) -> Decision:
            covers = " ".join(str(ours[int(number)]) for number in one.covers.split() if int(number) in ours)
            name = one.reviewer if one.source == IMPORT and one.reviewer else squeeze(reviewer or "") or one.reviewer
            # Their model offered records from another pool, so this is no part of our stopping sequence.
            return one._replace(record=ours[one.record], covers=covers, reviewer=name, model="")

        with self.db.writing():
            book = review.ledger()
            known = {one.uuid for one in book.log}
            new = [one for one in log if one.uuid not in known]
            added = [adopted(one) for one in new if one.record in ours]
            shared = {one.uuid for one in log}
            own = {
                (book.kept[one.record], one.stage, one.reviewer)
                for one in book.log
                if one.reviewer and one.uuid not in shared
            }
            if clash := next((one for one in added if (book.kept[one.record], one.stage, one.reviewer) in own), None):
                raise InputError(
                    f"Both copies have decisions by {clash.reviewer} on the same records, and one would "
                    "replace the other. "
                    "Give the colleague's name with --reviewer."
                )
            ledger.append(self.db, review.id, added)
        if missing := len(new) - len(added):
            self.progress.warn(
                f"{missing} decisions are on records that this review lacks. Import those records, and merge again."
            )
        book = review.ledger()
        return {
            "added": len(added),
            "unmatched": missing,
            "conflicts": sum(len(book.in_state(stage, CONFLICT)) for stage in STAGES),
        }
