"""The tools and their results. Their docstrings and parameters are what the model reads."""

from types import SimpleNamespace
from typing import Annotated

from msgspec import Meta
from pydantic import Field

from tom_graph.formats import results
from tom_graph.interfaces.requests import (
    MAX_SUPPOSED,
    Chain,
    Predicate,
    When,
    Wish,
    scoped,
)
from tom_graph.mind import Mind
from tom_graph.planning.permission import permission
from tom_graph.values.errors import InputError
from tom_graph.values.meaning import Value
from tom_graph.values.terms import Json
from tom_graph.world import World, scope_of

Scenario = Annotated[
    str | None, Field(description="A separate story or game. Nothing crosses scenarios.")
]
Subject = Annotated[str, Field(description="The thing, person or topic.")]
Assuming = Annotated[
    list[Json | str] | None,
    Field(description='What the agent is taken to believe, such as "the tea is in the tin".'),
]
WhatIf = Annotated[
    list[Json] | None,
    Field(max_length=MAX_SUPPOSED, description="Items, as for `record`, that are only supposed."),
]

_MOST_LISTED = 200
_MOST_GOALS = 10


class Explained(results.Answer, kw_only=True):
    why: str


class Beliefs(results.Shape):
    beliefs: list[results.Answer]
    left_out: Annotated[
        int, Meta(description="How many more there are. Name a subject to see them.")
    ]


class Claims(results.Shape):
    claims: list[results.HeardClaim]
    left_out: Annotated[int, Meta(description="How many older ones there are.")]


class Goals(results.Shape):
    goals: Annotated[list[results.LikelyGoal], Meta(description="The likeliest first.")]
    left_out: Annotated[int, Meta(description="How many less likely ones there are.")]


class Places(results.Shape):
    places: Annotated[dict[str, float], Meta(description="The chances need not add up to 1.")]


class Messages(results.Shape):
    messages: list[results.Message]


class Briefed(results.Shape):
    text: str


class Cast(results.Shape):
    scenarios: Annotated[
        list[str], Meta(description='"" is the one that is meant where none is named.')
    ]
    agents: list[str]
    left_out: Annotated[int, Meta(description="How many more scenarios and agents there are.")]


class Knowers(results.Shape):
    truth: results.Answer
    know: list[str]
    wrong: Annotated[list[str], Meta(description="Their belief clashes with reality.")]
    ignorant: Annotated[list[str], Meta(description="They have no belief on it.")]
    unsure: Annotated[list[str], Meta(description="They believe something, but do not know it.")]


class Tools:
    def __init__(self, world: World) -> None:
        self._world = world

    def record(
        self,
        items: Annotated[list[Json] | None, Field(description="In order of time.")] = None,
        story: Annotated[str | None, Field(description="In place of `items`.")] = None,
        scenario: Scenario = None,
    ) -> object:
        """Record what happened: all of it is stored, or none. Those present perceive an event.

        Items:
        {"event": "enter", "who": ["sally", "anne"], "place": "room"}
        {"event": "move", "what": "marble", "to": "box", "by": "anne"}
        {"event": "look", "who": "sally", "into": "box"}
        {"event": "approach", "who": "sally", "target": "box"}
        {"event": "wait", "who": "sally"}
        {"event": "leave", "who": "sally"}
        {"event": "set", "subject": "meeting", "predicate": "day", "object": "friday", "witnesses": ["anne"]}
        {"event": "tell", "speaker": "anne", "to": ["sally"], "subject": "marble", "object": "drawer"}
        {"event": "observe", "who": "sally", "subject": "cat", "object": "garden", "confidence": 0.7}
        {"event": "unlearn", "who": "sally", "subject": "marble"}
        {"declare": "group", "name": "#team", "members": ["sally", "anne"]}
        {"event": "read", "by": "sally", "group": "#team"}
        {"declare": "thing", "name": "apple 1", "kind": "apple", "in": "box"}
        {"declare": "variable", "subject": "anne", "predicate": "role", "values": ["wolf", "villager"]}
        {"declare": "variable", "subject": "sally", "predicate": "role", "values": ["wolf", "villager"]}
        {"declare": "law", "that": {"or": [{"subject": "anne", "predicate": "role", "object": "wolf"}, {"subject": "sally", "predicate": "role", "object": "wolf"}]}}
        {"event": "reveal", "to": ["sally"], "what": {"subject": "sally", "predicate": "role"}}
        {"event": "announce", "that": {"subject": "anne", "predicate": "role", "object": "wolf"}}
        {"declare": "desire", "who": "sally", "subject": "sally", "predicate": "has", "object": "marble"}
        {"declare": "directive", "kind": "must-not-know", "who": "sally", "subject": "party"}
        {"EntityID": "sally", "Proposition": {"Subject": "door", "PredicateClass": "is", "Object": "open"}}
        {"retract": "ID"}

        `set` makes something so; `tell` only claims it, and may be a lie; the item with `EntityID`
        is a belief. `predicate` defaults to "located_in". An event may name agents who watched
        `secretly`, or were `distracted`. A `tell` with "news": true says that the matter has
        changed, and a `look` with "privately": true shows the contents to the looker alone.

        For hidden roles, cards and puzzles, declare variables; `holds` shows the formulas. A `set`
        with "witnesses": [] fixes a real value. A `reveal` may have "whether": FORMULA in place of
        `what`, and "noticed_by": [] if the others do not notice it. An `announce` is true and public.

        A story is simple sentences: "Sally and Anne entered the room. Sally put the marble in the
        basket. Sally left the room. Anne moved the marble to the box."
        """  # noqa: E501
        if (items is None) == (story is None):
            raise InputError("Give either `items` or `story`.")
        view = self._view(scenario)
        return view.add_story(story or "") if items is None else view.add(items)

    def say(
        self,
        speaker: str,
        text: Annotated[str, Field(description="The message, word for word.")],
        to: Annotated[
            list[str] | None,
            Field(description='Agents, or groups such as "#launch". If absent, those present.'),
        ] = None,
        claims: Annotated[list[Json] | None, Field(description="What it states.")] = None,
        asks: Annotated[list[Json] | None, Field(description="What it asks about.")] = None,
        unread: Annotated[list[str] | None, Field(description="Who has not read it.")] = None,
        reply_to: Annotated[str | None, Field(description="An earlier message's id.")] = None,
        id: str | None = None,
        scenario: Scenario = None,
    ) -> object:
        """Record a chat message. Its hearers can `recall` it, and they weigh its `claims`.

        A claim: {"subject": "launch", "predicate": "day", "object": "Thursday", "news": true}
        A question: {"subject": "launch", "predicate": "day"}

        "news" says that the matter has changed. Declare a group first, with `record`.
        """
        fields = {"to": to, "claims": claims, "asks": asks, "unread": unread, "reply_to": reply_to}
        given = {key: value for key, value in (fields | {"id": id}).items() if value}
        return self._view(scenario).add({"event": "say", "speaker": speaker, "text": text, **given})

    def recall(
        self,
        mind: Chain,
        query: Annotated[
            str, Field(description="Words to search for. If absent, the latest.")
        ] = "",
        limit: Annotated[int, Field(ge=1, le=_MOST_LISTED)] = 5,
        at: When = None,
        scenario: Scenario = None,
    ) -> object:
        """Search the messages that reached a mind. With ["bot", "cy"], those that the bot thinks
        Cy has seen.
        """
        return SimpleNamespace(
            messages=self._mind(mind, scenario).recall(query, limit=limit, at=at)
        )

    def briefing(
        self,
        agent: str,
        audience: Annotated[list[str] | None, Field(description="Agents or groups.")] = None,
        about: Annotated[list[str] | None, Field(description="Subjects. If absent, all.")] = None,
        max_chars: int = 2000,
        scenario: Scenario = None,
    ) -> object:
        """Before an agent speaks to an audience: what it must not say to them, who among them is
        not up to date, the open questions, and what it believes.
        """
        return self._view(scenario).briefing(agent, audience, about, max_chars)

    def cast(self, scenario: Scenario = None) -> object:
        """The names of the scenarios, and of one scenario's agents. Start here in a store that
        others have filled.
        """
        scenarios = [view.name for view in self._world.scenarios() if not view.instance]
        agents = self._view(scenario).agents()
        return SimpleNamespace(
            scenarios=scenarios[:_MOST_LISTED],
            agents=agents[:_MOST_LISTED],
            left_out=len(scenarios[_MOST_LISTED:]) + len(agents[_MOST_LISTED:]),
        )

    def ask(
        self, question: str, at: When = None, scenario: Scenario = None, what_if: WhatIf = None
    ) -> object:
        """Answer one question in simple English, with its reasons. Such as:

        "Where is the marble really?", "Where will Sally look for the marble?", "Where does Anne
        think Sally thinks the marble is?", "Does Sally know where the marble is?"
        """
        return self._view(scenario, what_if).ask(question, at=at)

    def beliefs(
        self,
        mind: Chain,
        subject: Annotated[str | None, Field(description="If absent, every subject.")] = None,
        predicate: Predicate = None,
        at: When = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """What a mind holds, at any depth. Each status is known, believed, false-belief, uncertain
        or unknown. `mistaken` says that an agent is wrong about reality or about the other mind.
        """
        held = self._mind(mind, scenario, what_if)
        found = held.beliefs(at=at) if subject is None else [held.about(subject, predicate, at=at)]
        return SimpleNamespace(beliefs=found[:_MOST_LISTED], left_out=len(found[_MOST_LISTED:]))

    def holds(
        self,
        formula: Json | str,
        at: When = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """Whether a formula is true, false, or not settled (null), with a world in which it fails.

        {"subject": "ann", "predicate": "role", "object": "wolf"}
        {"not": F}, {"and": [F, F]}, {"or": [F, F]}, {"count": [F, F, F], "min": 1, "max": 2}
        {"knows": "bob", "that": F}, {"knows": "bob", "whether": F}, {"believes": "bob", "that": F}
        {"knows": "bob", "what": {"subject": "ann", "predicate": "role"}}
        {"common": ["ann", "bob"], "that": F}, {"pooled": ["ann", "bob"], "that": F}
        Or in English: "Cy knows that Bob knows whether Ann's role is wolf".
        """
        return self._view(scenario, what_if).holds(formula, at=at)

    def who_knows(
        self,
        subject: Subject,
        predicate: Predicate = None,
        at: When = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """The truth about a subject, and who knows it, who is wrong, and who has no idea."""

        def lists(view: World) -> object:
            know = view.who_knows(subject, predicate, at=at)
            wrong = view.who_is_wrong(subject, predicate, at=at)
            ignorant = view.who_is_ignorant(subject, predicate, at=at)
            return SimpleNamespace(
                truth=view.mind().about(subject, predicate, at=at),
                know=know,
                wrong=wrong,
                ignorant=ignorant,
                unsure=sorted(set(view.agents()).difference(know, wrong, ignorant)),
            )

        # All are to be of one moment. A frozen copy is second best: what it loads is thrown away.
        view = self._view(scenario, what_if)
        position, found = view.position, lists(view)
        return found if view.position == position else lists(view.what_if())

    def why(
        self,
        mind: Chain,
        subject: Subject,
        predicate: Predicate = None,
        at: When = None,
        scenario: Scenario = None,
    ) -> object:
        """Why a mind holds what it does on a subject: what it saw, was told, and missed."""
        return self._mind(mind, scenario).about(subject, predicate, at=at)

    def claims(
        self,
        mind: Chain,
        subject: Subject,
        predicate: Predicate = None,
        at: When = None,
        scenario: Scenario = None,
    ) -> object:
        """Who told a mind what about a subject, and why it took or refused each claim."""
        found = self._mind(mind, scenario).claims(subject, predicate, at=at)
        return SimpleNamespace(claims=found[-_MOST_LISTED:], left_out=len(found[:-_MOST_LISTED]))

    def predict(
        self, mind: Chain, at: When = None, scenario: Scenario = None, what_if: WhatIf = None
    ) -> object:
        """What an agent will do next, given its beliefs and its recorded desires, and whether that
        will work. With ["anne", "sally"], what Anne expects of Sally.
        """
        return self._mind(mind, scenario, what_if).predict(at=at)

    def likely_goals(
        self,
        mind: Chain,
        options: Annotated[list[Wish] | None, Field(description="If absent, any goal.")] = None,
        assuming: Assuming = None,
        at: When = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """What an agent wants, going by what it did, with the acts that speak for and against. With
        ["robot", "mum"], going by what the robot saw Mum do.
        """
        found = self._mind(mind, scenario, what_if).likely_goals(options, assuming or (), at=at)
        return SimpleNamespace(goals=found[:_MOST_GOALS], left_out=len(found[_MOST_GOALS:]))

    def likely_places(
        self,
        mind: Chain,
        thing: Annotated[str, Field(description="A thing, or a kind of thing.")],
        goal: Wish | None = None,
        assuming: Assuming = None,
        at: When = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """For each holder, the chance that an agent thinks that a thing may be in it, going by
        where the agent has searched and what it has passed over.
        """
        held = self._mind(mind, scenario, what_if)
        places = held.likely_places(thing, goal, assuming=assuming or (), at=at)
        return SimpleNamespace(places=places)

    def plan(
        self,
        formula: Json | str,
        actors: Annotated[list[str] | None, Field(description="If absent, anybody.")] = None,
        max_steps: int = 6,
        honest: Annotated[bool, Field(description="Speakers say only what they believe.")] = True,
        means: Annotated[
            list[str] | None,
            Field(description="Of tell, say, report, look, peek, go, move and declared actions."),
        ] = None,
        scenario: Scenario = None,
        what_if: WhatIf = None,
    ) -> object:
        """The shortest ways to make a formula hold (see `holds`) that break no directive, such as
        "Bob knows where the cake is and Sally does not know where the cake is". Nothing is stored;
        `record` the items of a plan once it is carried out.
        """
        return self._view(scenario, what_if).plan(formula, actors, max_steps, honest, means=means)

    def may_say(
        self,
        speaker: str,
        to: Annotated[list[str], Field(min_length=1, description="Agents or groups.")],
        subject: Subject,
        object: Annotated[Value, Field(description="The value that would be claimed.")],
        predicate: str = "located_in",
        negated: bool = False,
        scenario: Scenario = None,
    ) -> object:
        """Before speaking: would this claim give away a secret, deceive, or break any other
        recorded directive? Nothing is stored; once it is said, `record` it as a tell.
        """
        claim = {"subject": subject, "predicate": predicate, "object": object, "negated": negated}
        tell = {"event": "tell", "speaker": speaker, "to": to, **claim}
        return permission(scope_of(self._view(scenario)), [tell])

    def _view(self, scenario: str | None, what_if: list[Json] | None = None) -> World:
        view = scoped(self._world, scenario)
        return view.what_if(what_if) if what_if else view

    def _mind(self, chain: Chain, scenario: str | None, what_if: list[Json] | None = None) -> Mind:
        return self._view(scenario, what_if).mind(*chain)
