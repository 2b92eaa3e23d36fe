"""OpenAlex works, as its API and the SYNERGY releases give them."""

from typing import Any

from graphscreen import ids
from graphscreen.record import Record
from graphscreen.text import squeeze


def _at(value: Any, *path: str) -> str:
    for step in path:
        value = (value or {}).get(step)
    return squeeze(str(value or ""))


def paper(work: dict[str, Any]) -> tuple[Record, list[str]]:
    """The work, with the graph names of its references."""
    places = (work.get("abstract_inverted_index") or {}).items()
    record = Record(
        title=_at(work, "title") or _at(work, "display_name"),
        abstract=squeeze(" ".join(word for _, word in sorted((at, word) for word, found in places for at in found))),
        authors=[name for entry in work.get("authorships") or [] if (name := _at(entry, "author", "display_name"))],
        year=work.get("publication_year"),
        journal=_at(work, "primary_location", "source", "display_name") or _at(work, "host_venue", "display_name"),
        volume=_at(work, "biblio", "volume"),
        issue=_at(work, "biblio", "issue"),
        pages="-".join(filter(None, [_at(work, "biblio", "first_page"), _at(work, "biblio", "last_page")])),
        pmid=ids.pmid(_at(work, "ids", "pmid")),
        doi=ids.doi(_at(work, "doi")),
        pmcid=ids.pmcid(_at(work, "ids", "pmcid").replace("/articles/", "/PMC").replace("PMCPMC", "PMC")),
        openalex=ids.openalex(_at(work, "id")),
        mesh=list(dict.fromkeys(term["descriptor_name"] for term in work.get("mesh") or [])),
        types=[kind] if (kind := _at(work, "type")) else [],
        retracted=bool(work.get("is_retracted")),
    )
    return record, [f"openalex:{found}" for url in work.get("referenced_works") or [] if (found := ids.openalex(url))]
