import csv
import io
import re

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from graphscreen import ids
from graphscreen.errors import InputError
from graphscreen.review.readers import source
from graphscreen.review.readers.links import read_citations, read_edges
from graphscreen.review.readers.recognise import read
from tests.support.files import read_csv

ROWS = [
    ["title", "abstract", "year", "pmid", "doi", "label_included"],
    ["Café “trials”, part 1", 'One; "two"\nthree', "2001", "12345678", "10.1000/A", "1"],
    ["Zoë's study", "", "in press", "23", "", ""],
]
RIS = (
    "TY  - JOUR\nTI  - A long\n title\nAU  - Åberg, A.\nAU  - Li, B.\nAB  - Text\nPY  - 2020\nDO  - 10.1000/x\nER  - \n"
)


@pytest.fixture
def reading(tmp_path):
    def of(content, name="file", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(tmp_path / name, **options)

    return of


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


def essence(reading):
    return [(entry.record, entry.votes) for entry in reading.entries]


def test_every_real_export_gives_its_counts(data):
    expected = read_csv(data / "exports/expected.csv")
    assert len(expected) == 53
    for row in expected:
        records = [entry.record for entry in read(data / "exports" / row["file"]).entries]
        found = {name: sum(bool(getattr(r, name)) for r in records) for name in ("title", "abstract", "doi", "pmid")}
        assert len(records) == int(row["records"]), row["file"]
        assert (found["title"], found["abstract"]) == (int(row["with_title"]), int(row["with_abstract"])), row["file"]
        assert found["doi"] == int(row["with_doi"]) and found["pmid"] >= int(row["with_pmid"]), row["file"]


def test_pmids_taken_from_links_are_right(data):
    listed = {entry.record.doi: entry.record.pmid for entry in read(data / "exports/lens.csv").entries}
    found = [entry.record for entry in read(data / "exports/lens.ris").entries if entry.record.pmid]
    assert found and all(listed[record.doi] in (record.pmid, "") for record in found)


@pytest.mark.parametrize(
    "name", ["wos_plain_cr.txt", "wos_tab_utf8.txt", "scopus.csv", "ovid_psycinfo_2021.ris", "lens.csv", "openalex.csv"]
)
def test_cited_references_become_links_and_never_the_records_own_ids(data, name):
    entries = read(data / "exports" / name).entries
    assert sum(len(entry.references) for entry in entries) > 20 * len(entries)
    assert not (name.startswith("ovid") and any(entry.record.pmid for entry in entries))


def test_a_reference_without_ids_reaches_the_record_that_it_cites(reading):
    cited = "PT J\nAU Smith, J\nTI First\nPY 2001\nVL 7\nBP 55\nER\n"
    citing = "PT J\nAU Lee, K\nTI Second\nCR SMITH J, 2001, J THINGS, V7, P55\n   Ng A, 1999, X, V1, P2, DOI 10.1000/Ab\nER\n"
    first, second = reading(f"FN Web of Science\n{cited}\n{citing}\nEF").entries
    assert second.references == [first.names[0], "doi:10.1000/ab"] and not second.record.doi


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_table_reads_the_same_however_it_was_saved(reading, encoding, separator, ending):
    messy = [
        ["My search"],
        [],
        [f" {name.upper()} " for name in ROWS[0]],
        [*ROWS[1][:3], "12345678.0", "https://doi.org/10.1000/a", "1.0"],
        [""] * 6,
        ROWS[2],
        [],
    ]
    text = as_csv(messy, delimiter=separator, lineterminator="\n").replace("\n", ending)
    assert essence(reading(text.encode(encoding))) == essence(reading(as_csv(ROWS)))


def test_a_workbook_reads_as_its_csv(reading, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"strings_to_numbers": True}) as book:
        book.add_worksheet("notes").write(0, 0, "Searched in May")
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number + 2, 0, row)
    assert essence(read(tmp_path / "book.xlsx")) == essence(reading(as_csv(ROWS)))


def test_a_year_in_words_is_kept_as_text_and_unknown_as_a_number(reading):
    entry = reading(as_csv(ROWS)).entries[1]
    assert entry.record.year is None and entry.original["year"] == ["in press"]


@pytest.mark.parametrize(
    "text",
    [
        RIS,
        RIS.replace("  - ", "\xa0 – "),
        f"Record #1 of 1\nProvider: X\n\n1.\n{RIS}\nLink to the Ovid Full Text: https://example.org\n",
        RIS.replace("\n", "\r\n").replace("  - ", " - "),
        "%0 Journal Article\n%T A long\ntitle\n%A Åberg, A.\n%A Li, B.\n%X Text\n%D 2020\n%R 10.1000/x\n",
        "@article{a, title={A {long} title}, author={{\\AA}berg, A. and Li, B.}, abstract={Text}, year=2020, doi={10.1000/X}}",
        "PT J\nAU Åberg, A.\n   Li, B.\nTI A long\n   title\nAB Text\nPY 2020\nDI 10.1000/x\nER\n",
        "PMID- 5\nTI  - A long\n      title\nFAU - Åberg, A.\nFAU - Li, B.\n \nAB  - Text\nDP  - 2020 May\nAID - 10.1000/x [doi]\n",
    ],
)
def test_the_content_decides_the_format(reading, text):
    ((record, _),) = essence(reading(text, "misnamed.csv"))
    assert (record.title, record.abstract, record.year, record.doi) == ("A long title", "Text", 2020, "10.1000/x")
    assert record.authors == ["Åberg, A.", "Li, B."]


def test_ris_records_without_their_first_or_last_line_are_kept(reading):
    result = reading(RIS.replace("ER  - \n", "") + RIS + RIS.replace("TY  - JOUR\n", "") + RIS.replace("ER  - \n", ""))
    assert [entry.record.title for entry in result.entries] == ["A long title"] * 4
    assert "cut short" in result.warnings[0]


def test_bibtex_keeps_percent_signs_and_repeated_keys(reading):
    entries = reading(
        "@article{a, title={Up 5% in \\emph{rats} & mice}}\n@article{a, title={B}, note={x}, note={y}}"
    ).entries
    assert [entry.record.title for entry in entries] == ["Up 5% in rats & mice", "B"]


def test_lists_of_ids(reading):
    entries = reading("123\nPMID: 45\n\nhttps://doi.org/10.1000/ABC\n7, 8\nPMC99\n").entries
    assert [entry.record.keys[0] for entry in entries] == [
        "pmid:123",
        "pmid:45",
        "doi:10.1000/abc",
        "pmid:7",
        "pmid:8",
        "pmcid:PMC99",
    ]


def test_labels_of_other_tools_and_of_a_named_column(data, reading):
    verdicts = [
        vote.verdict for entry in read(data / "exports/asreview_labels_via_zotero.ris").entries for vote in entry.votes
    ]
    assert sorted(verdicts) == ["exclude"] * 3 + ["include"] * 3
    assert read(data / "exports/rayyan.csv").entries[0].votes[0].reviewer == "Emily"
    (entry,) = reading("Name,Keep?\nA study,yes\n", columns={"title": "Name", "label": "Keep?"}).entries
    assert (entry.record.title, entry.votes[0].verdict) == ("A study", "include")


def test_a_synergy_release_has_text_and_references(data):
    entries = read(data / "reviews/synergy/Donners_2021").entries
    assert len(entries) == 258 and sum(entry.votes[0].verdict == "include" for entry in entries) == 15
    assert sum(bool(entry.record.abstract) for entry in entries) > 200 and any(entry.references for entry in entries)


def test_what_holds_no_record_is_counted(reading):
    result = reading("title,code\nA study,1\n,divider\n")
    assert len(result.entries) == 1 and result.skipped[0].startswith("row 3")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        ("title,abstract\n", "no record"),
        ("Dear colleague,\nhere is the file.", "not recognised"),
        ("title,label_included\nA,1\nB,perhaps\n", "row 3: 'perhaps' is not a label"),
        ('title,abstract\nA,b\n"Stray quote,c\nD,e\n', "row 3: a quotation mark"),
        ("title,abstract\nA, with a comma,b\n", "row 2 has 3 cells"),
        ("title,pmid\nA,1.23457E+07\n", "row 2: a spreadsheet has rounded"),
        ("123\nnonsense here\n", "line 2"),
        ("title\nA\n".encode("utf-16-le"), "UTF-16"),
        (b"PK\x03\x04 damaged", "workbook"),
        ("@article{a, title={never closed", "line 1"),
        ("<PubmedArticleSet><PubmedArticle>", "cut short"),
        (
            '<!DOCTYPE x [<!ENTITY a "aaaa">]><xml><records><record><title>&a;</title></record></records></xml>',
            "entities",
        ),
        ("title,abstract\nA," + "x" * 2_000_001, "limit"),
        (RIS.replace("Text", "x" * 2_000_001), "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_file_and_the_cause(reading, content, cause):
    with pytest.raises(InputError, match=f"bad.txt: .*{re.escape(cause)}"):
        reading(content, "bad.txt")


def test_files_past_the_limits_are_refused(reading, tmp_path):
    with (tmp_path / "huge.ris").open("wb") as file:
        file.truncate(source.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="1 GB"):
        read(tmp_path / "huge.ris")
    for text in ("TY  - JOUR\nER  - \n" * (source.MAX_RECORDS + 2), "title\n" + "a\n" * (source.MAX_RECORDS + 1)):
        with pytest.raises(InputError, match="500,000"):
            reading(text)


def test_link_files_as_spreadsheets_save_them(tmp_path):
    (tmp_path / "links").write_bytes(
        "Links\r\nCited;CITING;note\r\n2.0;10.1000/A;x\r\n;;\r\n\r\nW5; PMC7 ;\r\n".encode("utf-16")
    )
    links = read_citations(tmp_path / "links")
    assert [[links.names[end] for end in pair] for pair in links.pairs.T] == [
        ["doi:10.1000/a", "pmid:2"],
        ["pmcid:PMC7", "openalex:W5"],
    ]
    (tmp_path / "edges").write_text("a,b\n007,7\n")
    assert read_edges(tmp_path / "edges").names == ["007", "7"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "citing and cited"),
        ("citing,cited\n", "no links"),
        ("citing,cited\n1,2\n3,\n", "row 3"),
        ("citing,cited\n1,2\n3,Smith\n", "row 3: 'Smith'"),
    ],
)
def test_bad_link_files(tmp_path, text, cause):
    (tmp_path / "links.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_citations(tmp_path / "links.csv")


def test_a_few_bad_ids_among_many_links_are_counted(tmp_path):
    (tmp_path / "links.csv").write_text("citing,cited\n1,0\n" + "".join(f"1,{n}\n" for n in range(2, 50)))
    links = read_citations(tmp_path / "links.csv")
    assert [links.names[end] for end in links.pairs[:, -1]] == ["pmid:1", "pmid:49"] and "row 2" in links.warnings[0]


@given(st.text())
def test_a_graph_name_is_its_own_name(text):
    for written in (text, f"10.1000/{text}"):
        assert ids.key(name := ids.key(written)) == name or name.startswith("lens")


def test_pmids_as_spreadsheets_spell_them(reading):
    result = reading(
        "title;pmid\n"
        + "".join(f"A;{text}\n" for text in ("23.456", "23,456", "23 456", "2,3456E+04", "23456,0", "see notes"))
    )
    assert [entry.record.pmid for entry in result.entries] == ["23456"] * 5 + [""] and "row 7" in result.warnings[0]
