"""`Project`, the public Python API. It joins the review, the graph and the models; nothing else does."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphscreen.errors import InputError, ProjectError, ServiceError
from graphscreen.files import PathLike
from graphscreen.models import registry
from graphscreen.project.deciding import Deciding
from graphscreen.project.exploring import Exploring
from graphscreen.project.intake import Intake, Paths, as_paths
from graphscreen.project.rankings import Ranking
from graphscreen.project.reporting import Reporting
from graphscreen.project.research import Research
from graphscreen.project.sharing import Sharing
from graphscreen.review.importing import Imported

if TYPE_CHECKING:
    from graphscreen.project.screening import Screening


class Project(Intake, Deciding, Exploring, Reporting, Research, Sharing):
    """A folder with one or more reviews on one citation graph. Each base class holds one subject's methods."""

    def run(
        self,
        files: Paths,
        out: PathLike,
        citations: Paths = (),
        *,
        topic: str | None = None,
        model: str = registry.DEFAULT_MODEL,
        offline: bool = False,
        columns: Mapping[str, str] | None = None,
        encoder: str | None = None,
        seed: int = 0,
    ) -> tuple[Imported, Ranking]:
        """Import, crawl, embed, rank and write the table. A second run redoes only what changed."""
        path, sources = self.check_destination(out), as_paths(files)
        if path.resolve() in map(Path.resolve, [*sources, *as_paths(citations)]):
            raise InputError(f"{out} is one of the input files. Choose another name for the output.")
        registry.check(model)
        imported = self.import_changed(sources, citations, columns)
        self.configure(
            **{name: value for name, value in {"topic": topic, "encoder": encoder}.items() if value is not None}
        )
        if not offline:
            try:
                self.crawl()
            except (ServiceError, ProjectError) as error:
                self.progress.warn(f"{error} Ranking with what is here.")
        ranking = self.rank(model, seed=seed)
        self.export(path)
        return imported, ranking

    def screening(self, wait: bool = False) -> "Screening":
        """A session that offers the next record after each decision."""
        from graphscreen.project.screening import Screening

        return Screening(self, wait)

    def explain(self, record: str, reviewer: str | None = None, limit: int = 8) -> list[dict[str, Any]]:
        """The views, words and included papers that make up a record's score under the default model."""
        self.number(record)
        with self.screening(wait=True) as session:
            return session.explain(record, reviewer, limit)
