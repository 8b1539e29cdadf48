"""Searching the messages that reached a mind."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log
from sys import maxsize
from typing import cast

from msgspec import Struct

from tom_graph.engine.scope import Scope, When
from tom_graph.events.say import Say
from tom_graph.events.tell import Tell
from tom_graph.journal import filing
from tom_graph.journal.entries import Entry
from tom_graph.minds.earshot import within_earshot
from tom_graph.minds.messages import has_reached
from tom_graph.minds.scenario import Scenario
from tom_graph.values.errors import InputError, require_count
from tom_graph.values.items import Names
from tom_graph.values.names import Chain
from tom_graph.values.search import search_words
from tom_graph.values.time import Instant, time_of

_MOST_WORDS = 32
_LATEST_FOR_A_WORD = 256
_SHORTLIST = 64
_TYPICAL_WORDS = 12


class Message(Struct, frozen=True):
    id: str
    speaker: str
    text: str
    at: str | float | None
    to: Names | None
    """None if it was said to all in the speaker's place."""
    reply_to: str | None


def recall(scope: Scope, chain: Chain, query: str, limit: int, at: When | None) -> list[Message]:
    if not isinstance(query, str):
        raise InputError("must be text", field="query", value=query)
    require_count(limit, "limit")
    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        scenario, now = reasoner.scenario, reasoner.instant(at)
        words = list(dict.fromkeys(search_words(query)))[:_MOST_WORDS]
        tags = {filing.word_tag(word): word for word in words} or {filing.MESSAGE: ""}
        shortlist = dict(islice(_reached(scenario, chain, list(tags), now), max(limit, _SHORTLIST)))
        ranked = _ranked(scenario, list(shortlist.values()), set(words))
        return [message_of(scenario, entry) for entry in ranked[:limit]]


def _reached(
    scenario: Scenario, chain: Chain, tags: list[str], now: Instant
) -> Iterator[tuple[str, Entry]]:
    """The likeliest first, going further back only while too few of those reached the mind."""
    selection, count = scenario.selection, _LATEST_FOR_A_WORD
    tried, found = set[int](), set[str]()
    lists = [selection.latest_tagged(scenario.key, tag, count) for tag in tags]
    while True:
        scores: Counter[int] = Counter()
        for positions in filter(None, lists):
            span = (
                selection.position - positions[-1]
                if len(positions) == count
                else selection.position
            )
            rarity = log(2 + span / len(positions))
            scores.update(dict.fromkeys(positions, rarity))
        for position in sorted(scores.keys() - tried, key=lambda p: (scores[p], p), reverse=True):
            tried.add(position)
            entry: Entry | None = selection.at(position)
            if entry and isinstance(claim := entry.item, Tell):
                entry = (
                    selection.find(scenario.key, claim.message or "")
                    if scenario.entries.shows(entry)
                    else None
                )
            if entry and entry.id not in found and scenario.entries.shows(entry):
                found.add(entry.id)
                if has_reached(scenario, scenario.entries.as_seen(entry), chain, now):
                    yield entry.id, entry
        if all(len(positions) < count for positions in lists):
            return
        nearby = (within_earshot(scenario, agent) for agent in chain)  # It has to reach them all.
        if count == _LATEST_FOR_A_WORD and (near := next(filter(None, nearby), None)):
            filed = [(entry.seq, filing.Filing.of(entry).tags()) for entry in near]
            count, lists = maxsize, [[seq for seq, own in filed if tag in own] for tag in tags]
        else:
            count *= 8
            lists = [selection.latest_tagged(scenario.key, tag, count) for tag in tags]


def _ranked(scenario: Scenario, messages: list[Entry], wanted: set[str]) -> list[Entry]:
    """As BM25 does, but by these messages alone: one that was not heard must not shape the order.
    Of equals, the later comes first."""
    words = {entry.seq: _words_of(scenario, entry) for entry in messages} if wanted else {}
    counts = Counter(word for each in words.values() for word in wanted.intersection(each))

    def score(entry: Entry) -> tuple[float, Instant]:
        own = words.get(entry.seq, ())
        weight = sum(
            log(1 + len(messages) / counts[word]) for word in sorted(wanted.intersection(own))
        )
        return round(
            weight / (1 + 0.2 * (max(len(own), _TYPICAL_WORDS) // _TYPICAL_WORDS) ** 0.5), 9
        ), entry.instant

    return sorted(messages, key=score, reverse=True)


def _words_of(scenario: Scenario, message: Entry) -> list[str]:
    claims = scenario.entries.tagged(filing.claims_tag(message.id))
    claimed = [word for entry in claims for word in filing.words_of_claim(cast(Tell, entry.item))]
    return search_words(cast(Say, message.item).text) + claimed


def message_of(scenario: Scenario, entry: Entry) -> Message:
    say, time = cast(Say, entry.item), time_of(entry.instant, bool(scenario.dated))
    at = time.plain() if time else None
    return Message(entry.id, say.speaker, say.text, at, say.to, say.reply_to)
