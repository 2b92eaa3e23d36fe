import networkx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphscreen.graph import edges
from graphscreen.graph.journal import Journal
from graphscreen.record import Record


def test_nodes_that_turn_out_to_be_one_paper_join_their_links(tmp_path):
    journal = Journal(tmp_path / "journal")
    with journal.writing():
        by_pmid, by_doi, one, other = journal.papers.named(["pmid:1", "doi:10.1/a", "pmid:2", "pmid:3"])
        journal.add_links(np.array([[by_pmid, by_doi, by_doi, by_pmid], [one, other, one, by_doi]]), "test")
        node = journal.papers.identify(Record(pmid="1", doi="10.1/a", title="T"))
    assert edges.unpack(journal.links()).T.tolist() == [[node, one], [node, other]]
    assert journal.papers.get([node])[node] == Record(pmid="1", doi="10.1/a", title="T")


def test_two_pmids_stay_two_papers(tmp_path):
    journal = Journal(tmp_path / "journal")
    with journal.writing():
        first, second = (journal.papers.identify(Record(pmid=pmid, doi="10.1/book")) for pmid in "12")
        assert journal.papers.identify(Record(pmid="2", s2="9"), node=first) == first != second
    assert [paper.pmid for paper in journal.papers.get([first, second]).values()] == ["1", "2"]


@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.sets(st.sampled_from(["pmid", "doi", "s2", "openalex"]), min_size=1)),
        max_size=12,
    )
)
def test_identity_is_the_same_in_any_order(tmp_path_factory, sightings):
    journal, truth = Journal(tmp_path_factory.mktemp("ids") / "journal"), networkx.Graph()
    with journal.writing():
        for paper, kinds in sightings:
            record = Record(**dict.fromkeys(kinds, str(paper)))
            journal.papers.identify(record)
            networkx.add_path(truth, record.keys)
    nodes = [{journal.papers.find(name) for name in names} for names in networkx.connected_components(truth)]
    assert all(len(one) == 1 for one in nodes) and len(set().union(*nodes)) == len(nodes)


LINKS = st.lists(st.tuples(st.integers(0, 2**31 - 1), st.integers(0, 3) | st.integers(0, 2**31 - 1)))


@given(LINKS, LINKS)
def test_packed_links_behave_as_sets(left, right):
    packed = [
        edges.distinct(edges.pack(np.array(links, np.int32).reshape(-1, 2).T)) for links in (left, right + left[::2])
    ]
    assert list(map(tuple, edges.unpack(edges.without(*packed)).T)) == sorted(set(left) - set(right + left[::2]))
