"""Find the duplicates among many records without comparing every pair."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass

from graphscreen.review.matching import DOUBTFUL, SAME, Profile, compare

_NEIGHBOURS = 12  # within a block, each record meets this many that sort after it


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    state: str
    why: str


def _blocks(p: Profile) -> Iterator[object]:
    """Two records are compared if they have one of these in common."""
    yield from filter(None, (p.pmid, p.doi, *p.other_ids))
    if p.letters:
        yield "start", p.letters[:28]
        yield "end", p.letters[-28:]
    if p.volume and p.page:
        yield p.volume, p.page, p.year
    if p.authors and p.page:
        yield p.authors[0], p.page
    if p.authors and p.letters:
        yield p.authors[0], p.year, p.letters[:6]


def _candidates(profiles: Mapping[int, Profile], new: Container[int]) -> list[tuple[int, int]]:
    blocks: dict[int, list[int]] = defaultdict(list)
    for record, profile in profiles.items():
        for block in _blocks(profile):
            blocks[hash(block)].append(record)
    pairs = set()
    for members in blocks.values():
        if len(members) > _NEIGHBOURS:
            members.sort(key=lambda r: (profiles[r].letters, profiles[r].authors, profiles[r].volume, profiles[r].page))
        for at, one in enumerate(members[:-1]):
            for other in members[at + 1 : at + 1 + _NEIGHBOURS]:
                if one != other and (one in new or other in new):
                    pairs.add((one, other) if one < other else (other, one))
    return sorted(pairs)


def _clash(a: Profile, b: Profile) -> bool:
    """A vague record can match two that are distinct. It must not join them."""
    if a.pmid and b.pmid:
        return a.pmid != b.pmid
    if a.doi and b.doi and a.doi != b.doi:
        return True
    if (found := compare(a, b)) and found[0] == SAME:
        return False
    located = bool(a.page and b.page and a.page != b.page) or bool(a.volume and b.volume and a.volume != b.volume)
    return located or (bool(a.letters and b.letters) and not found)


def find(
    profiles: Mapping[int, Profile], new: Container[int], kept: Mapping[int, int], apart: Iterable[tuple[int, int]] = ()
) -> list[Pair]:
    """Pairs that involve a new record. `kept` holds the earlier merges, and `apart` what a person has kept apart."""
    groups: dict[int, list[int]] = {}
    for record in profiles:
        groups[record] = groups.setdefault(kept.get(record, record), [])
        groups[record].append(record)
    separated = set(apart)
    found = [Pair(a, b, *match) for a, b in _candidates(profiles, new) if (match := compare(profiles[a], profiles[b]))]
    found.sort(
        key=lambda pair: (pair.state != SAME, "PMID" not in pair.why, "DOI" not in pair.why, "page" not in pair.why)
    )
    pairs, doubts = [], []
    for pair in found:
        left, right = groups[pair.first], groups[pair.second]
        if left is right:
            continue
        crossing = [(min(a, b), max(a, b)) for a in _sample(left, profiles) for b in _sample(right, profiles)]
        if pair.state == SAME and not any(
            two in separated or _clash(profiles[two[0]], profiles[two[1]]) for two in crossing
        ):
            pairs.append(pair)
            small, large = sorted((left, right), key=len)
            large.extend(small)
            groups.update(dict.fromkeys(small, large))
        else:
            doubts.append(
                pair if pair.state == DOUBTFUL else Pair(pair.first, pair.second, DOUBTFUL, "matches distinct records")
            )
    once = {frozenset((id(groups[pair.first]), id(groups[pair.second]))): pair for pair in reversed(doubts)}
    return pairs + [pair for both, pair in reversed(once.items()) if len(both) == 2]


def _sample(group: list[int], profiles: Mapping[int, Profile]) -> Iterable[int]:
    """The members to check: all of a small group; of a large one, a member for each set of ids and place."""
    if len(group) <= _NEIGHBOURS:
        return group
    return {(profiles[r].pmid, profiles[r].doi, profiles[r].page, profiles[r].volume): r for r in group}.values()
