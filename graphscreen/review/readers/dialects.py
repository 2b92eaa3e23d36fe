"""Where each format and vendor keeps each field.

A field's sources are tried in order, and the first that yields a value wins. Names are compared without case and
punctuation. Vendors differ only here; `interpret.py` is the same for all.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

# Per field, the pattern that splits a value into a list; of several, the first that is found in it.
Separators = Mapping[str, str | tuple[str, ...]]


@dataclass(frozen=True)
class From:
    """A tag or column.

    `pattern` picks the value out of it, and `when` is a (tags, pattern) that the record must match.
    """

    name: str
    pattern: str = ""
    when: tuple[str, str] | None = None


@dataclass(frozen=True, eq=False)
class Dialect:
    fields: dict[str, list[From]]
    separators: Separators = field(default_factory=dict)


def _dialect(separators: Separators | None = None, **fields: str | list[str | From]) -> Dialect:
    listed = {name: sources.split("|") if isinstance(sources, str) else sources for name, sources in fields.items()}
    return Dialect(
        {name: [From(s) if isinstance(s, str) else s for s in sources] for name, sources in listed.items()},
        separators or {},
    )


_PUBMED = r"(?i)pubmed|medline|\bnlm\b"
_PUBMED_URL = (
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|europepmc\.org/(?:article|abstract)/MED)/(\d+)"
)
_DOI_URL = r"^(https?://(?:dx\.)?doi\.org/\S+)"
_PMID_NOTE = r"(?:^|\s)PMID: ?(\d+)\s*(?:$|PMCID)"
_SEMICOLON = r";\s|;$|\n"

RIS = _dialect(
    {"keywords": r"\n", "references": r"\n"},
    title=["TI", "T1", "CT", From("BT", when=("TY", "BOOK")), "ST"],
    abstract="AB|N2",
    authors="AU|A1",
    year="PY|Y1|DA",
    journal="JF|T2|JO|JA|J2|BT",
    volume="VL",
    issue="IS",
    pages="SP|C7",
    last_page="EP",
    pmid=[
        "PM",
        From("AN", r"^(?:PMID|MEDLINE):\s*(\d+)$"),
        From("C3", r"PUBMED (\d+)"),
        From("C5", when=("DB UR", "(?i)embase")),
        From("C2", when=("DB UR N1", "(?i)scopus")),
        From("AN", r"^\d+$", when=("DP DB", _PUBMED)),
        From("ID", r"^\d+$", when=("DB", r"^Ovid MEDLINE")),
        *(From(tag, _PUBMED_URL) for tag in ("UR", "L2")),
    ],
    doi=[
        "DO",
        "DI",
        *(From(tag, r"^(?:doi:\s*)?(10\.\S+)$") for tag in ("L3", "M3")),
        From("UR", _DOI_URL),
        From("L2", _DOI_URL),
    ],
    pmcid="C2",
    openalex=[From("UR", r"openalex\.org/(W\d+)"), From("C1", r"openalex\.org/(W\d+)")],
    lens="ID",
    mesh="MH",
    keywords="KW",
    types=["M3", From("TY", "^(?:CONF|CPAPER|ABST|CHAP|BOOK|THES)$")],
    references=["CR", From("M1", when=("DB", "(?i)psyc")), From("N1", r"(?s)^References: (.*)")],
    notes="N1",
)
MEDLINE = _dialect(
    title="TI|BTI|TT",
    abstract="AB|OAB",
    authors="FAU|AU|CN",
    year="DP",
    journal="JT|TA",
    volume="VI",
    issue="IP",
    pages="PG",
    pmid="PMID",
    doi=[From("AID", r"(\S+)\s+\[doi\]"), From("LID", r"(\S+)\s+\[doi\]")],
    pmcid="PMC",
    mesh="MH",
    keywords="OT",
    types="PT",
)
WEB_OF_SCIENCE = _dialect(
    {"authors": _SEMICOLON, "keywords": ";", "types": ";", "references": _SEMICOLON},
    title="TI",
    abstract="AB",
    authors="AU|AF|CA",
    year="PY|EA",
    journal="SO|JI",
    volume="VL",
    issue="IS",
    pages="BP|AR",
    last_page="EP",
    pmid=["PM", From("UT", r"^MEDLINE:(\d+)")],
    doi="DI",
    keywords="DE|ID",
    types="DT",
    references="CR",
)
ENDNOTE = _dialect(
    {"keywords": r"\n"},
    title="%T",
    abstract="%X",
    authors="%A",
    year="%D|%8",
    journal="%J|%B",
    volume="%V",
    issue="%N",
    pages="%P",
    pmid=[From("%M", r"^\d+$", when=("%W %~", _PUBMED)), From("%U", _PUBMED_URL)],
    doi=["%R", From("%U", _DOI_URL)],
    pmcid="%2",
    keywords="%K",
    types="%9|%0",
    notes="%Z",
)
ENDNOTE_XML = _dialect(
    title="title",
    abstract="abstract",
    authors="author",
    year="year|date",
    journal="secondary-title|full-title",
    volume="volume",
    issue="number",
    pages="pages",
    pmid=[
        From("accession-num", r"^\d+$", when=("remote-database-provider remote-database-name", _PUBMED)),
        From("url", _PUBMED_URL),
    ],
    doi=["electronic-resource-num", From("url", _DOI_URL)],
    pmcid="custom2",
    keywords="keyword",
    types="work-type",
    notes="notes|research-notes",
)
BIBTEX = _dialect(
    {"authors": r"\s+and\s+", "keywords": (";", ","), "references": r";\s|(?<=\.)\n"},
    title="title",
    abstract="abstract",
    authors="author",
    year="year|date",
    journal="journal|journaltitle|booktitle",
    volume="volume",
    issue="number|issue",
    pages="pages|art_number",
    pmid=["pmid", "pubmed_id", From("eprint", when=("eprinttype", _PUBMED)), From("note", _PMID_NOTE)],
    doi=["doi", From("url", _DOI_URL)],
    pmcid="pmcid",
    keywords="keywords|author_keywords",
    types="document_type|type",
    references="references|cited-references",
    notes="note|annote",
)
TABLE = _dialect(
    {"authors": (r"[;|]", r"\sand\s", r"\n", r"(?<=[A-Z.]),\s(?=[^,]{1,60} [A-Z][A-Z.-]*(?:,|$))")}
    | dict.fromkeys(("mesh", "keywords", "types"), r"[;|\n]")
    | {"references": r";\s|\||\n|;(?=\d{3}-|W\d|https?:|10\.)"},
    title="title|article title|primary title|title primary|document title|item title|display name|paper title|ti|t1",
    abstract="abstract|abstract note|notes abstract|abstract text|ab|n2",
    authors="authors|author|author names|author/s|authors primary|first authors|authorships.author.display_name|au",
    year="year|publication year|published year|pub year|pubyear|py|publication date|date of publication|date",
    journal="journal|source title|journal title|journal name|periodical full|journal/book|publication title|publication"
    "|secondary title|primary_location.source.display_name|pubtitle|venue",
    volume="volume|biblio.volume",
    issue="issue|issue number|number|biblio.issue",
    pages="pages|page start|start page|first page|biblio.first_page|art. no.|article number",
    last_page="page end|end page|last page|other pages|biblio.last_page",
    pmid="pmid|pubmed id|medline pmid|ids.pmid|pubmed|pmids",
    doi="doi|ids.doi|doi link|item doi|dois",
    pmcid="pmcid|pmc id|ids.pmcid",
    openalex=["openalex id", "ids.openalex", "openalex", From("id", r"openalex\.org/(W\d+)")],
    lens="lens id",
    mesh="mesh terms|mesh headings|mesh.descriptor_name|mesh",
    keywords="keywords|author keywords|index keywords|manual tags|subjects",
    types="publication types|publication type|document type|doctype|entrytype|item type|type",
    references="references|referenced works|cited references",
    notes="notes",
    final_label="label included|included|asreview label|final included|included final|included label|included flag",
    abstract_label="label abstract screening",
)

# How a file gives away its database: its format, or a (field, pattern) of its first record.
DATABASE_OF_FORMAT = {
    "medline": "PubMed",
    "pubmed-xml": "PubMed",
    "web-of-science": "Web of Science",
    "synergy": "SYNERGY",
}
DATABASE_SIGNS = [
    ("Scopus", "DB source", "^Scopus"),
    ("Web of Science", "AN UT", "^WOS:"),
    ("Embase", "DB", "^Embase"),
    ("Embase", "emtreemedicalindexterms", ""),
    ("MEDLINE (Ovid)", "DB", "^Ovid MEDLINE"),
    ("PsycInfo", "DB", "(?i)psycinfo"),
    ("Cochrane CENTRAL", "AN", r"^CN-\d"),
    ("EBSCOhost", "DP plink", "(?i)ebsco"),
    ("PubMed", "DP remote-database-provider", "^NLM$"),
    ("PubMed", "nihmsid", ""),
    ("Lens", "ID lensid", r"^(\d{3}-){4}"),
    ("OpenAlex", "id C1", "openalex.org"),
]
