"""The citation services, in the order in which they are asked."""

from graphscreen.graph.sources.contract import Source
from graphscreen.graph.sources.openalex import OpenAlex
from graphscreen.graph.sources.pubmed import PubMed
from graphscreen.graph.sources.semantic_scholar import SemanticScholar

SOURCES: dict[str, type[Source]] = {source.name: source for source in (SemanticScholar, PubMed, OpenAlex)}
