"""PubMed's XML for articles and books."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from graphscreen import ids
from graphscreen.errors import InputError
from graphscreen.formats.xml import elements, text, texts
from graphscreen.record import Record
from graphscreen.text import year

_RETRACTED = ("*/PublicationTypeList/PublicationType[@UI='D016441']", "*/CommentsCorrections[@RefType='RetractionIn']")


def _abstract(parent: Element) -> str:
    parts = parent.findall("Abstract/AbstractText")
    labels = [f"{label}: " if (label := part.get("Label")) and label != "UNLABELLED" else "" for part in parts]
    return " ".join(label + text(part, ".") for label, part in zip(labels, parts)).strip()


def _author(author: Element) -> str:
    return text(author, "CollectiveName") or ", ".join(
        filter(None, [text(author, "LastName"), text(author, "ForeName")])
    )


def _own_id(paper: Element, kind: str) -> str:
    """Not a search of all descendants: the references have id lists too."""
    return text(paper, f"*/ArticleIdList/ArticleId[@IdType='{kind}']", f"*/Article/ELocationID[@EIdType='{kind}']")


def _reference(reference: Element) -> str:
    found = (ids.key(text(reference, f"ArticleIdList/ArticleId[@IdType='{kind}']")) for kind in ("pubmed", "doi"))
    return next(filter(None, found), "")


def papers(document: str) -> Iterator[tuple[Record, list[str]]]:
    """Each paper, with the graph names of its references."""
    for paper in elements(document, {"PubmedArticle", "PubmedBookArticle"}):
        citation = next(iter(paper), None)
        if citation is None:
            raise InputError("the XML has an empty article. Export it again")
        article = next(citation.iterfind("Article"), citation)
        record = Record(
            title=text(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
            abstract=_abstract(article) or " ".join(texts(citation, "OtherAbstract/AbstractText")),
            authors=[_author(author) for author in article.findall("AuthorList/Author")],
            year=year(
                text(article, "Journal/JournalIssue/PubDate/Year", ".//PubDate/MedlineDate", "Book/PubDate/Year")
            ),
            journal=text(article, "Journal/Title", "Book/BookTitle"),
            volume=text(article, "Journal/JournalIssue/Volume"),
            issue=text(article, "Journal/JournalIssue/Issue"),
            pages=text(article, "Pagination/MedlinePgn", "Pagination/StartPage"),
            pmid=ids.pmid(text(citation, "PMID")),
            doi=ids.doi(_own_id(paper, "doi")),
            pmcid=ids.pmcid(_own_id(paper, "pmc")),
            mesh=texts(citation, "MeshHeadingList/MeshHeading/DescriptorName"),
            keywords=texts(citation, "KeywordList/Keyword"),
            types=texts(article, ".//PublicationType"),
            retracted=any(citation.find(path) is not None for path in _RETRACTED),
        )
        yield record, [found for reference in paper.iter("Reference") if (found := _reference(reference))]
