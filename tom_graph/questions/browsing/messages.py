"""All the messages that reached a mind."""

from collections.abc import Sequence
from typing import cast

from tom_graph.engine.scope import Scope, When
from tom_graph.events.say import Say
from tom_graph.journal import filing
from tom_graph.minds.messages import has_reached
from tom_graph.questions.browsing.filters import AgentFilter, Filter
from tom_graph.questions.browsing.pages import Page, Search, mind_in_view, require_counts, search
from tom_graph.questions.recall import Message, message_of


def message_page(
    scope: Scope,
    mind: Sequence[str],
    *,
    at: When | None,
    agents: str,
    words: str,
    first: int,
    count: int,
    seconds: float | None,
) -> Page[Message]:
    require_counts(first=first, count=count)
    chain = mind_in_view(scope, mind)

    def begin() -> Search[Message]:
        scenario, now = reasoner.scenario, reasoner.instant(at)
        speakers, texts = AgentFilter(scenario, agents), Filter(scenario, words, "words")
        entries = scenario.entries.tagged(filing.MESSAGE)
        for entry in sorted(entries, key=lambda entry: entry.instant, reverse=True):
            say = cast(Say, entry.item)
            fits = speakers.keeps(say.speaker) and texts.keeps(say.text)
            yield (
                [message_of(scenario, entry)]
                if fits and has_reached(scenario, entry, chain, now)
                else []
            )

    with scope.engine:
        reasoner = scope.reasoner_of(chain)
        found = search(reasoner, (Message, chain, at, agents, words), begin, first + count, seconds)
        return found.page(first, count)
