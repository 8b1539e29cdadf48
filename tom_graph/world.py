"""A world, and its views."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import msgspec

from tom_graph.dialogue import briefing, responses
from tom_graph.dialogue.briefing import Briefing
from tom_graph.dialogue.inquiry import Inquiry
from tom_graph.engine.engine import Engine
from tom_graph.engine.grants import OWNER, Grant
from tom_graph.engine.graphs import GraphSource, RuleSource
from tom_graph.engine.loading import CurrentStage, Source, story_items
from tom_graph.engine.receipts import Receipt, TextReceipt
from tom_graph.engine.scope import AsOf, Scope, When
from tom_graph.engine.writing import graph_reader, raws_of, store, store_one, store_rules, suppose
from tom_graph.findings import Breach, Conflict, Derivation
from tom_graph.formats.formulas import FormulaSource
from tom_graph.formats.iris import DEFAULT_BASE, Iris
from tom_graph.formats.mpai import Form
from tom_graph.formats.mpai_types.ur_input import FRAGMENT
from tom_graph.formats.rdf.contexts import ContextCopies, read_contexts
from tom_graph.formats.tables.listings import Beliefs, Conflicts, belief_rows
from tom_graph.formats.tables.reading import TableOptions
from tom_graph.formats.tables.rows import Columns
from tom_graph.governance import audit, retention
from tom_graph.governance.audit import AuditTrail
from tom_graph.governance.erasure import Erasure
from tom_graph.governance.retention import Unenforced
from tom_graph.journal.database import is_store
from tom_graph.journal.renaming import NameRole
from tom_graph.journal.verification import Verification
from tom_graph.language.phrasebook import Register
from tom_graph.mind import Mind
from tom_graph.planning import permission
from tom_graph.planning.compliance import Compliance
from tom_graph.planning.influence.plans import DEFAULT_TRIES, Plans
from tom_graph.planning.permission import Verdict
from tom_graph.planning.repairs import Misunderstanding
from tom_graph.prose import messages, texts
from tom_graph.prose.models import ModelChoice
from tom_graph.prose.questions import ask_freely
from tom_graph.questions import foresight, formulas, many_minds, metrics, plans, why
from tom_graph.questions.answers import Answer, Belief, SharedBelief
from tom_graph.questions.browsing.chronicle import Chronicle, chronicle
from tom_graph.questions.browsing.conflicts import conflict_on, conflict_page
from tom_graph.questions.browsing.forecasts import Outlook, forecast_page
from tom_graph.questions.browsing.grid import Grid, cell, grid
from tom_graph.questions.browsing.messages import message_page
from tom_graph.questions.browsing.pages import Page
from tom_graph.questions.browsing.wrong import WrongBeliefs, wrong_beliefs
from tom_graph.questions.formulas import Truth
from tom_graph.questions.metrics import DEFAULT_SAMPLE
from tom_graph.questions.proof import Proof
from tom_graph.questions.recall import Message
from tom_graph.reasoning.lies import Lie
from tom_graph.reasoning.sparql.pool import DEFAULT_SECONDS, Query, Reply
from tom_graph.reports import changes, export, listings, neighbours
from tom_graph.reports.bulk import T
from tom_graph.reports.changes import Changes, Subscription
from tom_graph.reports.export import Include, Target
from tom_graph.sparql import querying
from tom_graph.sparql.results import REQUEST_BYTES, RETRIES, Publication, Results
from tom_graph.values.aims import DirectiveKind
from tom_graph.values.declarations import SOURCE_LANGUAGE
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.meaning import Value
from tom_graph.values.names import (
    scenario_key,
    scenario_label,
    scenario_parts,
)
from tom_graph.values.options import (
    AttitudeOptions,
    Conditions,
    DirectiveOptions,
    EventOptions,
    IntentionOptions,
    ItemOptions,
    PolicyOptions,
    StatementOptions,
    Who,
)
from tom_graph.values.policy import Policy, Reader
from tom_graph.values.terms import LOCATED_IN, Access, ConflictKind, ConflictStatus, Json, Slot

if TYPE_CHECKING:
    import rdflib

    from tom_graph.pictures.tellings import TellingsPicture
    from tom_graph.pictures.timeline import TimelinePicture


class World:
    """Items, and all that follows from them. Threads may share it.

    `World()` lives in memory. `World(path)` is durable, and makes the store unless `create` is
    false. `World(scratch=True)` lives in a temporary file, for input too large for memory.
    `base` is where the IRIs of its graph begin. Bulk work takes all cores, or `workers`. `policy`
    takes the settings of `PolicyOptions`, which last for as long as this world is open. `contexts`
    maps the address of a JSON-LD context to a local copy, a path or a dict: none is ever fetched.

    The example of each method goes on from this one:

    >>> from tom_graph import World
    >>> world = World()
    >>> _ = world.enter(["sally", "anne"], "room"), world.move("marble", "basket", by="sally")
    >>> _ = world.leave("sally", id="out"), world.move("marble", "box", by="anne", id="swap")
    >>> world.mind("anne", "sally").about("marble")
    <Answer anne > sally: marble located_in 'basket', false-belief>

    **Writing.** A call stores all of its items or none. A method that stores one item returns its
    id, and takes the `options` that `tom_graph.values.options` explains: `id`, `at`, `access` and
    others for any item, and `witnesses`, `secretly` and `distracted` for an event. A method that
    stores several returns a `Receipt`. Wherever `who` or the like may be several names, one will
    do.

    **Reading.** `subject`, `predicate`, `object` and `negated` spell a proposition. In a question,
    `at` is a time or an item's id, and asks what held then. `depth` is how deep a listing follows
    events into nested minds: by default 2. Questions are about the default scenario and
    listings about all scenarios, unless this is the view of one.

    **Errors.** All derive from `TomGraphError`. Any method may raise these, and names only what is
    particular to it:

    - `InputError` for an argument that cannot be used, and its `LimitError` past a stated limit;
    - `UnknownNameError`, also an `InputError`, for a mind whose agent the scenario has never seen;
    - `AccessError` for writing to a read-only view, or for asking what its reader may not see;
    - `StoreError` if the store is missing, damaged, foreign, too new, or cannot be written.
    """

    # Opening and closing

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = True,
        scratch: bool = False,
        base: str = DEFAULT_BASE,
        workers: int | None = None,
        contexts: ContextCopies | None = None,
        **policy: Unpack[PolicyOptions],
    ) -> None:
        if isinstance(span := policy.get("memory"), timedelta):
            policy["memory"] = f"PT{span.total_seconds():f}S"
        try:
            settings = msgspec.convert(policy, Policy)
        except msgspec.ValidationError as error:
            raise InputError(str(error), field="policy") from None
        iris, source = Iris(base), None if path is None else Path(path)
        copies = read_contexts(contexts or {})
        engine = Engine(source, settings, create=create, scratch=scratch and not source)
        self._scope = Scope(engine, iris, workers, contexts=copies)

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        scenario = (
            ""
            if self._scope.scenario is None
            else f", scenario {scenario_label(self._scope.scenario)}"
        )
        return f"<World {self._scope.engine.journal.path or 'in memory'}{scenario}>"

    def close(self) -> None:
        """Close the world, and all its views. A `with` block does so at its end.

        >>> game = World("game.tom")
        >>> _ = game.agent("sally")
        >>> game.close()
        """
        with self._scope.engine.lock:
            self._scope.engine.journal.close()

    @staticmethod
    def is_store(path: str | os.PathLike[str]) -> bool:
        """Whether the file at `path` is to be opened as a store, and not added as data.

        >>> world.backup("game.tom")
        >>> World.is_store("game.tom"), World.is_store("missing.tom")
        (True, False)
        """
        return is_store(Path(path))

    # Views

    def scenario(self, name: str = "", instance: str | None = None) -> "World":
        """A view of the scenario `name`, to read and write. `instance` is MPAI's `MInstanceID`.

        The scenario need not hold anything yet. Without a name, it is the default one.

        >>> rematch = world.scenario("rematch")
        >>> _ = rematch.enter("bob", "hall")
        >>> rematch.agents(), world.agents()
        (['bob'], ['anne', 'sally'])
        """
        return world_of(self._scope.of_scenario(scenario_key(name, instance)))

    def scenarios(self) -> list["World"]:
        """A view of each scenario that holds anything.

        >>> _ = world.agent("bob", scenario="rematch")
        >>> [view.name for view in world.scenarios()]
        ['', 'rematch']
        """
        with self._scope.engine:
            return [
                world_of(self._scope.of_scenario(key))
                for key in self._scope.keys(self._scope.view())
            ]

    @property
    def name(self) -> str:
        """The name of this view's scenario; empty for the default one.

        >>> world.name, world.scenario("rematch").name
        ('', 'rematch')
        """
        return scenario_parts(self._scope.scenario or "")[0]

    @property
    def instance(self) -> str:
        """The `MInstanceID` of this view's scenario; empty if it has none.

        >>> world.scenario("rematch", instance="eu-1").instance
        'eu-1'
        """
        return scenario_parts(self._scope.scenario or "")[1]

    def as_of(self, point: AsOf) -> "World":
        """A read-only view of what the store would have answered at a point of its journal.

        `point` is a `position`, an item's id or a wall time. Raises `InputError` if it is none of
        those, or a position that the journal has not reached.

        >>> world.as_of("out").mind("sally").about("marble")
        <Answer sally: marble located_in 'basket', known>
        """
        with self._scope.engine:
            return world_of(self._scope.at_point(point))

    def as_reader(self, agent: str | Reader | None = None, *, restricted: bool = False) -> "World":
        """A read-only view, derived only from what a reader may see. By default, the public.

        An `agent` also sees its private items, and is confined to the minds that begin with it. A
        `Reader` in its place can confine to scenarios too. `restricted` clears the reader for
        restricted items. Raises `AccessError` on a view that has a reader already.

        >>> world.as_reader("sally").mind("sally").about("marble")  # She cannot tell that she errs.
        <Answer sally: marble located_in 'basket', believed>
        """
        if self._scope.reader is not None:
            raise AccessError("A reader's view cannot change its reader.")
        if not isinstance(agent, Reader):
            name = None if agent is None else self._scope.named(agent, "agent", NameRole.AGENT)
            agent = Reader(agent=name, restricted=restricted)
        with self._scope.engine:
            return world_of(self._scope.for_reader(agent))

    @property
    def grant(self) -> Grant:
        """What its caller may read and write: everything, unless a server has granted less.

        >>> world.grant.name, world.grant.may_write
        ('owner', True)
        """
        return self._scope.grant or OWNER

    def what_if(
        self,
        items: Source = (),
        *,
        mind: Who | None = None,
        columns: Columns | None = None,
        decimal: str | None = None,
        ontology: "GraphSource | None" = None,
        rules: RuleSource | Sequence[RuleSource] = (),
    ) -> "World":
        """A read-only view of the world as it stands, with hypothetical `items` added.

        `items`, `mind`, `columns` and `decimal` are as for `add`, `ontology` as for `add_ontology`,
        and `rules` as for `add_rules`. They are refused for the same faults. A reader confined to
        an agent gets an `AccessError` for anything but that agent's own claims, records, aims,
        trust and leaving.

        >>> later = world.what_if({"event": "move", "what": "marble", "to": "basket", "by": "anne"})
        >>> later.who_is_wrong("marble"), world.who_is_wrong("marble")
        ([], ['sally'])
        """
        with self._scope.engine:
            other = self._scope.frozen()
            reader = graph_reader(other)
            axioms = () if ontology is None else reader.ontology(ontology, None)
            given = raws_of(other, items, mind=mind, table=TableOptions(columns, decimal))
            for raws in axioms, reader.rules(rules), given:
                suppose(other, raws)
            return world_of(other)

    # Adding and retracting items

    def add(
        self,
        items: Source,
        *,
        format: str | None = None,
        conventions: str | None = None,
        mind: Who | None = None,
        columns: Columns | None = None,
        decimal: str | None = None,
    ) -> Receipt:
        """Add `items`: a dict, several, a file, a binary stream, a data frame or an rdflib graph.

        A file's extension gives its format unless `format` does; `conventions` is for stories.
        With `mind`, the source is plain RDF triples: facts if it is `()`, else that mind's beliefs.
        An item whose id and content are there already changes nothing.

        For a table, `columns` maps each heading of yours to a field, or to `None` to drop it.
        `decimal` is "." or ",", for a file that leaves its decimal mark in doubt.

        Raises `InputError`, which names the place of the first fault, or its
        `ImpossibleEventError` for an event that cannot happen.

        >>> receipt = world.add({"event": "enter", "who": "bob", "place": "room", "id": "in"})
        >>> receipt.ids, receipt.added
        (['in'], 1)
        """
        table = TableOptions(columns, decimal)
        return store(self._scope, raws_of(self._scope, items, format, conventions, mind, table))

    def add_story(self, text: str, conventions: str | None = None) -> Receipt:
        """Add the events of `text`, a story in the controlled English of docs/stories.md.

        `conventions` reads it as a benchmark's labels assume: `tomi`, `hi-tom` or `exploretom`.
        Raises `InputError` for a sentence that cannot be read, or that cannot happen.

        >>> world.add_story("Anne told Sally that the marble is in the box.").added
        1
        >>> world.who_knows("marble")
        ['anne', 'sally']
        """
        if not isinstance(text, str):
            fix = "Use `add` for a file, or for items."
            raise InputError("must be text", field="story", value=text, fix=fix)
        return store(
            self._scope, story_items(text, "story", conventions, CurrentStage(self._scope))
        )

    def add_text(
        self,
        text: str,
        *,
        model: ModelChoice,
        dry_run: bool = False,
        **options: Unpack[ItemOptions],
    ) -> TextReceipt:
        """Add the events of `text`, which is free prose, as a language `model` reads it.

        `model` is "provider:name", the address of an OpenAI-compatible server, or a model of
        Pydantic AI. The receipt has the `items`, each with its `quote`; with `dry_run`, they are
        not stored. `options` go to every item. Raises `ModelError` if the model cannot be reached,
        refuses, or fails to mend its reply, and `InputError` inside a batch.

        >>> text = "Later on, Sally wandered back into the room."
        >>> world.add_text(text, model="http://127.0.0.1:8080/v1").items
        [{'event': 'enter', 'who': ['sally'], 'place': 'room', 'quote': 'Sally wandered back into the room'}]
        """  # noqa: E501
        return texts.add_text(self._scope, text, model, dry_run, options)

    def add_mpai(
        self,
        objects: Source,
        holder: Who | None = None,
        *,
        directive: bool = False,
        access: Access | str | None = None,
    ) -> Receipt:
        """Add Beliefs, Desires, Goals, Intents, Motivations and EntityStates to a holder's mind.

        `objects` is a dict, several, or a JSON file. Several names in `holder` are a nested mind.
        With `directive`, a Goal or a PGM request binds those names, or else everybody. `access`
        marks the items, which go into this view's scenario.

        Raises `InputError` without either `holder` or `directive`, for an object of another type,
        and for a constraint that cannot be enforced.

        >>> request = {"Goal": {"Objective": "help Sally", "Constraints": ["no lying"]}}
        >>> _ = world.add_mpai(request, directive=True)
        >>> [each.directive.kind for each in world.directives()]
        ['shared-goal', 'must-not-deceive']
        """
        return neighbours.add_mpai(self._scope, objects, holder, directive=directive, access=access)

    def batch(self) -> AbstractContextManager[None]:
        """Make many calls one transaction: if the block raises, none of them is stored.

        Batches nest, and other threads wait for one to end. Other tasks of the same thread cannot
        wait: they read the world as it was before, and their writes raise `StoreError`. Inside
        it, `forget`, `backup`, `verify` and `reindex` raise `InputError`.

        >>> with world.batch():
        ...     _ = world.enter("sally", "room"), world.look("sally", "box")
        >>> world.who_knows("marble")
        ['anne', 'sally']
        """
        self._scope.require_owner_writing()
        return self._scope.engine.batch()

    def retract(self, item: str, reason: str | None = None, **options: Unpack[ItemOptions]) -> str:
        """Take back the `item` that has this id, for all times. The journal keeps both.

        Other events keep the audiences that they had. `reason` is for the audit trail. Raises
        `UnknownNameError` if the scenario has no such item, and `InputError` if the item is itself
        a retraction, since those are final.

        >>> _ = world.retract("swap", "Logged by mistake")
        >>> world.mind().about("marble").value
        'basket'
        """
        return store_one(self._scope, {"retract": item, "reason": reason, **options})

    # Events

    def enter(self, who: Who, place: str, **options: Unpack[EventOptions]) -> str:
        """`who` leave their former places and enter `place`. All there see what is in plain sight.

        Raises `ImpossibleEventError` if `who` names a group, or if a new place differs from a known
        name only by case.

        >>> _ = world.enter("bob", "room")
        >>> world.mind("bob").about("anne").value
        'room'
        """
        return store_one(self._scope, {"event": "enter", "who": who, "place": place, **options})

    def leave(self, who: Who, **options: Unpack[EventOptions]) -> str:
        """`who` leave, and are then in no place.

        Raises `ImpossibleEventError` if one of them is in no place already.

        >>> _ = world.leave("anne")
        >>> world.mind().about("anne").value is None
        True
        """
        return store_one(self._scope, {"event": "leave", "who": who, **options})

    def move(
        self, what: str, to: str, by: str | None = None, **options: Unpack[EventOptions]
    ) -> str:
        """Put the thing `what` in a container, a place or an agent's hands.

        A new name in `to` becomes an opaque container. If `to` is in another place, the mover `by`
        carries the thing there. Raises `ImpossibleEventError` if the mover is not where the thing
        is, if the thing would be inside itself, or if it is an agent in a place.

        >>> _ = world.move("marble", to="drawer", by="anne", secretly="sally")
        >>> world.mind("sally").about("marble").value
        'drawer'
        >>> world.mind("anne", "sally").about("marble").value
        'basket'
        """
        return store_one(
            self._scope, {"event": "move", "what": what, "to": to, "by": by, **options}
        )

    def look(
        self, who: Who, into: str, *, privately: bool = False, **options: Unpack[EventOptions]
    ) -> str:
        """`who` look `into` a container, and everybody there sees what is inside.

        If they look `privately`, the others see only that they do.
        Raises `ImpossibleEventError` if there is no such container, or they are not where it is.

        >>> _ = world.enter("sally", "room"), world.look("sally", into="basket")
        >>> world.mind("sally").about("marble").ruled_out
        ('basket',)
        """
        fields = {"who": who, "into": into, "privately": privately or None}
        return store_one(self._scope, {"event": "look", **fields, **options})

    def approach(self, who: Who, target: str, **options: Unpack[EventOptions]) -> str:
        """`who` head for a `target` in their own place, without yet opening or taking it.

        Raises `ImpossibleEventError` if there is no such holder, thing or person, or they are not
        where it is.

        >>> _ = world.enter("sally", "room"), world.approach("sally", "basket")
        >>> world.mind("sally").about("marble").value
        'basket'
        """
        fields = {"who": who, "target": target}
        return store_one(self._scope, {"event": "approach", **fields, **options})

    def wait(self, who: Who, **options: Unpack[EventOptions]) -> str:
        """A turn in which `who` do nothing. That says something of what they want and believe.

        >>> world.wait("anne", id="pause")
        'pause'
        """
        return store_one(self._scope, {"event": "wait", "who": who, **options})

    def observe(
        self,
        who: Who,
        subject: str,
        predicate: str = LOCATED_IN,
        object: Value | None = None,
        **options: Unpack[StatementOptions],
    ) -> str:
        """`who` perceive something, with a `confidence`. It may not be so, and it changes no fact.

        >>> _ = world.observe("sally", "marble", object="bag", confidence=0.7)
        >>> world.mind("sally").about("marble")
        <Answer sally: marble located_in 'bag', false-belief>
        """
        claim = _claim(subject, predicate, object)
        return store_one(self._scope, {"event": "observe", "who": who, **claim, **options})

    def unlearn(
        self, who: Who, subject: str, predicate: str | None = None, **options: Unpack[ItemOptions]
    ) -> str:
        """`who` forget a subject, or one predicate of it. The others do not notice.

        Raises `ImpossibleEventError` for somebody whom the scenario has never seen.

        >>> _ = world.unlearn("sally", "marble")
        >>> [world.mind(*chain).about("marble").value for chain in (["sally"], ["anne", "sally"])]
        [None, 'basket']
        """
        fields = {"who": who, "subject": subject, "predicate": predicate}
        return store_one(self._scope, {"event": "unlearn", **fields, **options})

    def set(
        self,
        subject: str,
        predicate: str = LOCATED_IN,
        object: Value | None = None,
        *,
        by: str | None = None,
        **options: Unpack[StatementOptions],
    ) -> str:
        """Make something so, before its witnesses, or else whoever is where it happens.

        It happens where the agent `by` is. Without `by`, that is where the subject is or is being
        put. Raises `InputError` without an `object`, and `ImpossibleEventError` for a location that
        puts a thing inside itself.

        >>> _ = world.set("door", "is", "open", by="anne")
        >>> world.who_knows("door")
        ['anne']
        """
        claim = _claim(subject, predicate, object)
        return store_one(self._scope, {"event": "set", **claim, "by": by, **options})

    def tell(
        self,
        speaker: str,
        subject: str,
        predicate: str = LOCATED_IN,
        object: Value | None = None,
        *,
        to: Who | None = None,
        mind: Who | None = None,
        sincere: bool | None = None,
        news: bool = False,
        unknown: bool = False,
        **options: Unpack[StatementOptions],
    ) -> str:
        """`speaker` claims something `to` some hearers or groups, or to all in the speaker's place.

        A claim never changes reality. With `mind`, it reports what that mind thinks.
        `sincere=False` marks it as a lie, and `sincere=True` as none. `news` says that the matter
        has changed. With `unknown`, it says "I don't know". Otherwise it raises `InputError`
        without an `object`, and
        `ImpossibleEventError` if no audience is named and the speaker is in no place.

        >>> _ = world.tell("anne", "marble", object="box", to="sally")
        >>> world.mind("sally").about("marble")
        <Answer sally: marble located_in 'box', known>
        """
        matter = {"subject": subject, "predicate": predicate, "object": object, "unknown": True}
        claim = matter if unknown else _claim(subject, predicate, object)
        speech = {
            "speaker": speaker,
            "to": to,
            "mind": mind,
            "sincere": sincere,
            "news": news or None,
        }
        return store_one(self._scope, {"event": "tell", **speech, **claim, **options})

    # Conversations

    def say(
        self,
        speaker: str,
        text: str,
        *,
        to: Who | None = None,
        claims: Sequence[Mapping[str, object]] = (),
        asks: Sequence[Mapping[str, object]] = (),
        unread: Who | None = None,
        reply_to: str | None = None,
        model: "ModelChoice | None" = None,
        **options: Unpack[EventOptions],
    ) -> str:
        """The `speaker` sends a message, whose `text` is kept as it is. `to` is as for `tell`.

        Its `claims` have the fields of a `tell`, and its `asks` those of a question. Those in
        `unread` get it only when they `read` it. `reply_to` is an earlier message's id, and
        `options` are those of any event. A `model`, as for `add_text`, gives the claims and asks.

        >>> _ = world.say("anne", "It's in the box!", to="sally", claims=[{"subject": "marble", "object": "box"}])
        >>> world.mind("sally").about("marble").value
        'box'
        """  # noqa: E501
        message = {
            "speaker": speaker,
            "text": text,
            "to": to,
            "unread": unread,
            "reply_to": reply_to,
        }
        parts = {"claims": claims or None, "asks": asks or None}
        fields = {"event": "say", **message, **parts, **options}
        if model is not None:
            return messages.say(self._scope, fields, model)
        return store_one(self._scope, fields)

    def read(self, who: str, what: str, **options: Unpack[ItemOptions]) -> str:
        """An agent, `who`, reads `what`: a message by its id, or all of a group's backlog.

        Raises `ImpossibleEventError` if it was sent neither to them nor to a group that they are
        now in, or has been deleted. `options` are those of any item.

        >>> sent = world.say("anne", "Lunch?", to="sally", unread="sally")
        >>> _ = world.read("sally", sent)
        >>> world.mind("sally").recall()[0].text
        'Lunch?'
        """
        scope = (
            self._scope.of_scenario(scenario_key(options["scenario"]))
            if "scenario" in options
            else self._scope
        )
        name = scope.named(what, "what", NameRole.GROUP)
        with scope.engine:
            is_group = name[0] == "#" or name in scope.reasoner().scenario.declarations.groups
        read = {"group": name} if is_group else {"message": what}
        return store_one(self._scope, {"event": "read", "by": who, **read, **options})

    def unsay(self, message: str, **options: Unpack[ItemOptions]) -> str:
        """Delete a `message`, by its id. Those who have read it remember it; no one else will.

        To take it out of every mind, `retract` it. `options` are those of any item.

        >>> _ = world.unsay(world.say("anne", "Oops.", to="sally"))
        >>> world.mind("sally").recall()[0].text
        'Oops.'
        """
        return store_one(self._scope, {"event": "unsay", "message": message, **options})

    def asks(
        self,
        speaker: str,
        subject: str,
        predicate: str = LOCATED_IN,
        *,
        to: Who | None = None,
        **options: Unpack[EventOptions],
    ) -> str:
        """The `speaker` asks about a `subject` and `predicate`.

        The hearers learn that the speaker has no belief on it, unless they saw them learn it.
        `to` and `options` are as for `tell`.

        >>> _ = world.asks("sally", "lunch", "time", to="anne")
        >>> world.briefing("anne", "sally").questions
        ['Sally asked the time of the lunch.']
        """
        question = {"speaker": speaker, "subject": subject, "predicate": predicate, "to": to}
        return store_one(self._scope, {"event": "asks", **question, **options})

    def out_of_date(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """Who still holds a view on a `subject` that news they missed has replaced for others.

        It needs no statement about reality. Without a `predicate` it covers them all, and `at` is
        a time or an item's id.

        >>> world.out_of_date("marble")
        ['sally']
        """
        return many_minds.out_of_date(self._scope, subject, predicate, at=at)

    def briefing(
        self,
        agent: str,
        audience: Who | None = None,
        about: Who | None = None,
        max_chars: int = 2000,
    ) -> Briefing:
        """What an `agent` should have in mind before speaking to an `audience` of agents or groups.

        It covers the subjects in `about`, or else the latest, in at most `max_chars` characters,
        and holds nothing that the agent did not perceive.

        >>> world.briefing("anne", "sally", about="marble").behind
        ['Sally: last heard that the marble is in the basket, but the marble is in the box.']
        """
        return briefing.briefing(self._scope, agent, audience, about, max_chars)

    # Declarations

    def place(self, name: str, **options: Unpack[ItemOptions]) -> str:
        """Declare that `name` is a place, so that `move` does not take it for a new container.

        >>> _ = world.place("garden"), world.move("marble", to="garden", by="anne")
        >>> world.mind().about("anne").value
        'garden'
        """
        return store_one(self._scope, {"declare": "place", "name": name, **options})

    def container(
        self,
        name: str,
        place: str | None = None,
        *,
        opaque: bool = True,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Declare the container `name`, which stands in `place`, or change it from now on.

        Unless it is `opaque`, its contents are in plain sight. Raises `ImpossibleEventError` if it
        would stand inside itself.

        >>> _ = world.container("jar", "room", opaque=False), world.move("marble", "jar", by="anne")
        >>> _ = world.enter("sally", "room")
        >>> world.mind("sally").about("marble").value
        'jar'
        """
        fields = {"name": name, "place": place, "opaque": opaque}
        return store_one(self._scope, {"declare": "container", **fields, **options})

    def thing(
        self,
        name: str,
        kind: str | None = None,
        holder: str | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Declare the thing `name`, of a `kind`, in a `holder`. Nobody sees it being put there.

        Whoever sees it sees its kind, and a desire for a kind is met by any one of them. Raises
        `ImpossibleEventError` if it would be inside itself.

        >>> _ = world.thing("pippin", "apple", "box"), world.look("anne", "box")
        >>> [world.mind(agent).about("pippin", "kind").value for agent in ("anne", "sally")]
        ['apple', None]
        """
        fields = {"name": name, "kind": kind, "in": holder}
        return store_one(self._scope, {"declare": "thing", **fields, **options})

    def agent(self, name: str, **options: Unpack[ItemOptions]) -> str:
        """Declare `name`, somebody who has taken part in nothing yet.

        >>> _ = world.agent("bob")
        >>> world.who_is_ignorant("marble")
        ['bob']
        """
        return store_one(self._scope, {"declare": "agent", "name": name, **options})

    def group(self, name: str, members: Who, **options: Unpack[ItemOptions]) -> str:
        """Let `name` stand for its `members`. Declaring it again changes them from then on.

        >>> _ = world.group("#friends", ["sally", "bob"])
        >>> _ = world.tell("anne", "marble", object="box", to="#friends")
        >>> world.who_knows("marble")
        ['anne', 'bob', 'sally']
        """
        return store_one(
            self._scope, {"declare": "group", "name": name, "members": members, **options}
        )

    def trust(self, hearer: str, speaker: str, level: float, **options: Unpack[ItemOptions]) -> str:
        """Set how far `hearer` trusts `speaker` from now on, as a `level` from 0 to 1.

        Below 0.5, the hearer does not believe the speaker.

        >>> _ = world.trust("sally", "anne", 0.2)
        >>> _ = world.tell("anne", "marble", object="box", to="sally")
        >>> world.mind("sally").about("marble").value
        'basket'
        """
        fields = {"hearer": hearer, "speaker": speaker, "level": level}
        return store_one(self._scope, {"declare": "trust", **fields, **options})

    def predicate(
        self,
        name: str,
        values: Literal["one", "many"] | None = None,
        *,
        changes: bool | None = None,
        numeric: bool | None = None,
        tolerance: Value | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Declare whether the predicate `name` has "one" of its `values` at a time, or "many".

        `changes` is True for what changes all the time, so that the later claim stands, and False
        for what never does. With `numeric`, text in any decimal spelling is a number. Numbers
        within `tolerance` of each other, such as 0.5 or "200 g", agree.

        >>> _ = world.predicate("hobby", "many")
        >>> _ = world.set("anne", "hobby", "chess"), world.set("anne", "hobby", "golf")
        >>> world.mind().about("anne", "hobby").values
        ('chess', 'golf')
        """
        fields: dict[str, object] = {"name": name, "values": values, "changes": changes}
        fields |= {"numeric": numeric, "tolerance": tolerance}
        return store_one(self._scope, {"declare": "predicate", **fields, **options})

    def alias(self, name: str, other: str, **options: Unpack[ItemOptions]) -> str:
        """Make `other` a second name for `name`, in all that was and will be added.

        Answers show `name`. It holds for every mind: for an identity that somebody may not know,
        state `same_as`. `options` are those of any item, less `access`, `retention` and `consent`.

        >>> _ = world.alias("sally", "Mrs Smith")
        >>> world.mind("Mrs Smith").chain
        ('sally',)
        """
        return store_one(self._scope, {"declare": "alias", "name": name, "other": other, **options})

    def exclusive(self, values: Sequence[Value], **options: Unpack[ItemOptions]) -> str:
        """Declare that no two of these `values` hold together, whatever the predicate.

        Raises `InputError` for fewer than two.

        >>> _ = world.exclusive(["raw", "baked"])
        >>> _ = world.set("cake", "is", "raw"), world.set("cake", "is", "baked")
        >>> world.mind().about("cake").values
        ('baked',)
        """
        return store_one(self._scope, {"declare": "exclusive", "values": values, **options})

    def label(
        self,
        name: str,
        text: str,
        language: str = SOURCE_LANGUAGE,
        *,
        pronoun: str | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Say what `name` is called in a `language`: `text`, with its article, and its `pronoun`.

        Raises `InputError` if the text is empty, or the language is no BCP 47 tag.

        >>> _ = world.label("marble", "the blue marble")
        >>> world.mind().about("marble").why.sentences()[-1]
        'So the blue marble is in the box.'
        """
        fields = {"name": name, "text": text, "language": language, "pronoun": pronoun}
        return store_one(self._scope, {"declare": "label", **fields, **options})

    # Open questions

    def variable(
        self, subject: str, predicate: str, values: Iterable[Value], **options: Unpack[ItemOptions]
    ) -> str:
        """Declare that a matter has one of some `values`, as every agent knows. It never changes.

        A `set` with `witnesses=[]` fixes its real value, which is optional.

        >>> _ = world.variable("coin", "face", ["heads", "tails"])
        >>> world.mind("sally").about("coin").possible
        {'heads': Fraction(1, 2), 'tails': Fraction(1, 2)}
        """
        listed = (
            list(values) if isinstance(values, Iterable) and type(values) is not str else values
        )
        fields = {"subject": subject, "predicate": predicate, "values": listed}
        return store_one(self._scope, {"declare": "variable", **fields, **options})

    def law(self, that: FormulaSource | str, **options: Unpack[ItemOptions]) -> str:
        """Declare a formula about variables `that` holds, as every agent knows.

        Raises `ImpossibleEventError` if it leaves no possible world.

        >>> _ = [world.variable(who, "role", ["wolf", "villager"]) for who in ("sally", "anne")]
        >>> _ = world.law("exactly one of Sally and Anne has the role wolf")
        >>> world.holds("Sally's role is wolf or Anne's role is wolf")
        <Truth True>
        """
        return store_one(
            self._scope, {"declare": "law", "that": formulas.from_words(that, "that"), **options}
        )

    def reveal(
        self,
        to: Who,
        subject: str | None = None,
        predicate: str = LOCATED_IN,
        *,
        whether: FormulaSource | str | None = None,
        noticed_by: Who | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Show `to` some agents or groups the value of a variable, or `whether` a formula holds.

        The others learn that they have the answer, and not what it is. With `noticed_by`, everybody
        else thinks that nothing happened.

        >>> _ = world.variable("coin", "face", ["heads", "tails"])
        >>> _ = world.set("coin", "face", "heads", witnesses=[])
        >>> _ = world.reveal("sally", "coin", "face", noticed_by=[])
        >>> sally_knows = "Sally knows the coin's face"
        >>> world.holds(sally_knows).value, world.holds(f"Anne believes that {sally_knows}").value
        (True, False)
        """
        what = None if subject is None else {"subject": subject, "predicate": predicate}
        fields = {
            "what": what,
            "whether": formulas.from_words(whether, "whether"),
            "noticed_by": noticed_by,
        }
        return store_one(self._scope, {"event": "reveal", "to": to, **fields, **options})

    def announce(self, that: FormulaSource | str, **options: Unpack[ItemOptions]) -> str:
        """Make public a formula about variables `that` is true.

        Raises `ImpossibleEventError` if it cannot be.

        >>> _ = world.variable("die", "face", range(1, 7))
        >>> _ = world.announce("the die's face is 5 or the die's face is 6")
        >>> list(world.mind("anne").about("die").possible)
        [5, 6]
        """
        return store_one(
            self._scope, {"event": "announce", "that": formulas.from_words(that, "that"), **options}
        )

    # What agents want, can do, and are bound to

    def desire(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """`who` would like something to be so. Several names are a nested mind.

        The subject defaults to the agent, and the predicate to `located_in`. Raises `InputError`
        without either an `object` or a `description`.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> world.mind("sally").predict()
        [<Prediction sally: go room, fails>]
        """
        return _aim(self._scope, "desire", who, subject, predicate, object, options)

    def goal(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """`who` is working towards something. The arguments and errors are those of `desire`.

        >>> _ = world.goal("anne", "marble", object="basket")
        >>> [str(step) for step in world.mind("anne").predict()[0].plan]
        ['look box', 'take marble', 'put basket']
        """
        return _aim(self._scope, "goal", who, subject, predicate, object, options)

    def intention(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[IntentionOptions],
    ) -> str:
        """`who` has settled on something, as in `desire`, or on an `action` with its `target`.

        Raises `InputError` without an `object`, an `action` or a `description`.

        >>> _ = world.intention("anne", action="look", target="basket")
        >>> world.mind("anne").predict()
        [<Prediction anne: look basket, succeeds>]
        """
        return _aim(self._scope, "intention", who, subject, predicate, object, options)

    def action(
        self,
        name: str,
        *,
        effects: Conditions,
        preconditions: Conditions = (),
        target: str | None = None,
        who: Who | None = None,
        cost: float | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Declare the action `name`, which plans may use besides the built-in ones.

        `effects` and `preconditions` are propositions as dicts. In them `?agent` is the actor and
        the default subject, and any other name that begins with `?` is a variable. `target` is what
        it is done to: by default, what the first effect is about. `who` limits it to some agents or
        groups, and `cost` weighs it against the built-in actions, which cost 1.

        Raises `InputError` if it has no effects.

        >>> heard = {"subject": "bell", "predicate": "is", "object": "heard"}
        >>> _ = world.action("ring", effects=[heard])
        >>> _ = world.goal("anne", "bell", "is", "heard")
        >>> world.mind("anne").predict()
        [<Prediction anne: ring bell, succeeds>]
        """
        conditions = {"effects": effects, "preconditions": preconditions}
        fields = {"name": name, "target": target, "who": who, "cost": cost}
        return store_one(self._scope, {"declare": "action", **fields, **conditions, **options})

    def directive(
        self,
        kind: DirectiveKind,
        who: Who | None = None,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[DirectiveOptions],
    ) -> str:
        """Bind `who`, some agents or groups, to a directive; by default, everybody.

        `kind` is `must-know`, `must-not-know`, `must-agree`, `must-not-deceive`, `shared-goal` or
        `ask`. The parts of a proposition narrow what it is about. Raises `InputError` if a field
        that the kind needs is missing, or one is given that belongs to another kind.

        >>> _ = world.directive("must-know", "sally", "marble", id="briefed")
        >>> world.directives()
        [<Compliance briefed: must-know, alignment 0>]
        """
        return _aim(
            self._scope, "directive", who, subject, predicate, object, {"kind": kind, **options}
        )

    # Ontologies, rules and shapes

    def add_ontology(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add OWL or RDFS from `source`: a file, Turtle text, a binary stream or an rdflib graph.

        All minds share its axioms. What it says of individuals becomes facts, which nobody knows.
        `format` overrides a file's extension. Raises `InputError` if it holds no axioms.

        >>> _ = world.add_ontology('''
        ...     @prefix name: <urn:tom-graph:name/> .
        ...     name:glass <http://www.w3.org/2000/01/rdf-schema#subClassOf> name:fragile .''')
        >>> _ = world.set("marble", "is", "glass", witnesses="anne")
        >>> world.who_believes("marble", "is", "fragile")
        ['anne']
        """
        return store(self._scope, graph_reader(self._scope).ontology(source, format))

    def add_rule(self, source: RuleSource, name: str | None = None) -> Receipt:
        """Add a SPARQL CONSTRUCT query, from `source`, a file or text, to run inside each mind.

        `name` is what proofs and errors call it. Raises `RuleError` if it is malformed, never
        settles, or reads anything but its own mind.

        >>> _ = world.add_rule("CONSTRUCT { ?x a name:boxed } WHERE { ?x tom:locatedIn name:box }")
        >>> world.who_believes("marble", "is", "boxed")
        ['anne']
        """
        return store_rules(self._scope, graph_reader(self._scope).rule(source, name))

    def add_rules(self, sources: RuleSource | Sequence[RuleSource]) -> Receipt:
        """Add several `sources` as `add_rule` does. A folder stands for its `.rq` files.

        Raises `RuleError` as that does, and `InputError` for a folder without rules.

        >>> world.add_rules([
        ...     "CONSTRUCT { ?x a name:boxed } WHERE { ?x tom:locatedIn name:box }",
        ...     "CONSTRUCT { ?x a name:safe } WHERE { ?x a name:boxed }",
        ... ]).added
        2
        """
        return store_rules(self._scope, graph_reader(self._scope).rules(sources))

    def add_shapes(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add SHACL shapes for `breaches`. They refuse no item: a mind may be wrong.

        `source` and `format` are as for `add_ontology`. Raises `InputError` for shapes that go
        beyond SHACL Core.

        >>> _ = world.add_shapes('''
        ...     @prefix sh: <http://www.w3.org/ns/shacl#> .
        ...     [] sh:targetNode <urn:tom-graph:name/marble> ;
        ...        sh:path <urn:tom-graph:predicate/owner> ; sh:minCount 1 .''')
        >>> [breach.mind for breach in world.breaches(depth=1)]
        [(), ('anne',), ('sally',)]
        """
        return store(self._scope, graph_reader(self._scope).shapes(source, format))

    def breaches(
        self,
        shapes: "GraphSource | None" = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> list[Breach]:
        """Where reality or a mind, each on its own and with its conclusions, misfits the shapes.

        Those that were added count, and `shapes` too, which is not stored. Raises `InputError` if
        there are none.

        >>> shapes = '''
        ...     @prefix sh: <http://www.w3.org/ns/shacl#> . @prefix name: <urn:tom-graph:name/> .
        ...     [] sh:targetNode name:marble ;
        ...        sh:path <urn:tom-graph:vocab#locatedIn> ; sh:hasValue name:box .'''
        >>> [(breach.mind, breach.subject) for breach in world.breaches(shapes, depth=1)]
        [(('sally',), 'marble')]
        """
        return listings.breaches(self._scope, shapes, at=at, depth=depth)

    # Questions

    def mind(self, *agents: str) -> Mind:
        """The mind of a chain of `agents`, of any length. `mind()` is reality.

        Raises `UnknownNameError`, which offers the nearest name, for an agent that is not known.

        >>> world.mind("anne", "sally")  # what Anne thinks Sally believes
        <Mind anne > sally>
        """
        return Mind(self._scope, many_minds.known_mind(self._scope, agents))

    def ask(
        self, question: str, *, at: When | None = None, model: "ModelChoice | None" = None
    ) -> Answer:
        """Answer a `question` in the controlled English of docs/stories.md, now or `at` a time.

        A `model`, as for `add_text`, rewords any other question; `read_as` then tells how.
        Raises `InputError` if it cannot be read or is ambiguous, and `UnknownNameError` for an
        unknown agent, or a subject that is nearly a known one.

        >>> world.ask("Where does Anne think Sally thinks the marble is?").value
        'basket'
        """
        if model is not None:
            return ask_freely(self._scope, question, model, lambda ours: self.ask(ours, at=at))
        with self._scope.engine:
            grant = self._scope.grant
            frame = (grant.agent,) if grant and grant.is_witness and grant.agent else ()
            return Inquiry(self._scope, question, frame, at).answer()

    def why(
        self,
        what: Conflict | Answer | Belief | str,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> Proof:
        """The proof of `what`: a conflict, an answer, or the id of a conflict, record or response.

        `at` and `depth` are those under which `conflicts` or `records` listed it. Raises
        `UnknownNameError` if nothing has that id, and `InputError` if it is the id of another kind
        of item, or is in several scenarios.

        >>> world.why(world.false_beliefs()[0]).sentences()[:2]
        ['Sally saw the marble put in the basket.',
         'Sally had left when Anne moved the marble to the box.']
        """
        if isinstance(what, str) and what.startswith(FRAGMENT):
            return responses.why_fragment(self._scope, what)
        return why.why(self._scope, what, at=at, depth=depth)

    def agents(self) -> list[str]:
        """The scenario's agents, in order. A reader confined to one gets only that one.

        >>> world.agents()
        ['anne', 'sally']
        """
        return many_minds.agents(self._scope)

    def who_knows(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        at: When | None = None,
    ) -> list[str]:
        """The agents whose answer on a subject is `known`; with `object`, who know just that.

        Without either `predicate` or `object`, it chooses the predicate as `Mind.about` does. Like
        each `who_` question, it raises `AccessError` for a reader confined to an agent.

        >>> world.who_knows("marble"), world.who_knows("marble", at="out")
        (['anne'], ['anne', 'sally'])
        """
        return many_minds.who_knows(self._scope, subject, predicate, object, at=at)

    def who_believes(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> list[str]:
        """The agents who believe a proposition, rightly or not, as `Mind.believes` finds.

        >>> world.who_believes("marble", object="basket")
        ['sally']
        """
        return many_minds.who_believes(
            self._scope, subject, predicate, object, negated=negated, at=at
        )

    def who_is_wrong(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents whose answer on a subject, as `Mind.about` gives it, clashes with reality.

        >>> world.who_is_wrong("marble")
        ['sally']
        """
        return many_minds.who_is_wrong(self._scope, subject, predicate, at=at)

    def who_is_ignorant(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents whose answer on a subject, as `Mind.about` gives it, is `unknown`.

        >>> _ = world.enter("bob", "room")
        >>> world.who_is_ignorant("marble")
        ['bob']
        """
        return many_minds.who_is_ignorant(self._scope, subject, predicate, at=at)

    def shared_belief(
        self,
        group: str | Sequence[str],
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> SharedBelief:
        """Whether each of `group`, some agents or declared groups, believes a proposition.

        The result is truthy if so. Raises `InputError` if the group names nobody.

        >>> shared = world.shared_belief(["anne", "sally"], "marble", object="box")
        >>> bool(shared), shared.fails_at
        (False, ('sally',))
        """
        return many_minds.shared_belief(
            self._scope, group, subject, predicate, object, negated=negated, at=at
        )

    def common_belief(
        self,
        group: str | Sequence[str],
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        negated: bool = False,
        at: When | None = None,
    ) -> SharedBelief:
        """Whether each of `group` believes it, and believes that each does, and so on without end.

        If not, `fails_at` is a shortest chain that lacks the belief. The errors are those of
        `shared_belief`, and `LimitError` if the search passes its limit.

        >>> _ = world.tell("anne", "marble", object="box", to="sally")
        >>> _ = world.tell("anne", "marble", object="box", to="bob")
        >>> world.common_belief(["sally", "bob"], "marble", object="box").fails_at
        ('sally', 'bob')
        """
        return many_minds.common_belief(
            self._scope, group, subject, predicate, object, negated=negated, at=at
        )

    def holds(self, formula: FormulaSource | str, *, at: When | None = None) -> Truth:
        """Whether a `formula` is true. Its `value` is None where that depends on what is not fixed.

        A formula is JSON, or English as in a story, or comes from constructors such as `knows`. A
        reader confined to an agent gets the answer as far as that agent can tell.

        >>> from tom_graph import believes, knows, that
        >>> in_basket = that("marble", "located_in", "basket")
        >>> world.holds(knows("anne", believes("sally", in_basket)) & ~in_basket)
        <Truth True>
        """
        return formulas.holds(self._scope, formula, at)

    def lies(self, *, at: When | None = None) -> list[Lie]:
        """Every claim that its speaker did not believe, in order, with whom it deceived.

        Raises `AccessError` for a reader confined to an agent.

        >>> _ = world.tell("anne", "marble", object="drawer", to="sally")
        >>> [(lie.speaker, lie.deceived) for lie in world.lies()]
        [('anne', ('sally',))]
        """
        return many_minds.lies(self._scope, at=at)

    # Listings, and reviews of conflicts

    def records(
        self, form: Form | None = None, *, at: When | None = None, depth: int | None = None
    ) -> list[Json]:
        """Knowledge records with their derived fields: the given ones in order, then the inferred.

        Each is in the form in which it came, unless `form` is "table" or "schema".

        >>> [(record["EntityID"], record["EpistemicStatus"]) for record in world.records(depth=1)
        ...  if record["Proposition"]["Subject"] == "marble"]
        [('anne', 'known'), ('sally', 'false-belief')]
        """
        return listings.records(self._scope, form, at=at, depth=depth)

    def beliefs(self, *, at: When | None = None, depth: int | None = None) -> Beliefs:
        """What every mind believes, as rows of a table that `add` reads back.

        The list has `to_csv`, `to_pandas`, `to_polars` and `to_arrow`, as a list of conflicts does.

        >>> [(row.entity, row.object, row.status) for row in world.beliefs(depth=1)
        ...  if row.subject == "marble"]
        [('anne', 'box', 'known'), ('sally', 'basket', 'false-belief')]
        """
        parts = listings.map_job(self._scope, belief_rows, at=at, depth=depth)
        return Beliefs(row for part in parts for row in part)

    def conflicts(
        self,
        kind: ConflictKind | str | None = None,
        status: ConflictStatus | str | None = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> Conflicts:
        """Every conflict, resolved ones too, or those of one `kind` or `status`.

        Raises `InputError` for a word that is no `ConflictKind` or `ConflictStatus`.

        >>> [conflict.minds for conflict in world.conflicts("false-belief", "detected")]
        [(('sally',), ())]
        """
        return Conflicts(listings.conflicts(self._scope, kind, status, at=at, depth=depth))

    def false_beliefs(self, *, at: When | None = None) -> Conflicts:
        """The conflicts between an agent's own belief and reality whose cause is still there.

        >>> [conflict.description for conflict in world.false_beliefs()]
        ['sally believes that marble is in basket, but in reality marble is in box.']
        """
        return Conflicts(listings.false_beliefs(self._scope, at=at))

    def review(
        self,
        conflict: Conflict | str,
        note: str | None = None,
        *,
        status: ConflictStatus | str = ConflictStatus.UNDER_REVIEW,
        by: str | None = None,
    ) -> str:
        """Give a `conflict`, or the one with that id, a `status` and a `note` `by` somebody.

        The note outlasts the conflict's cause. Returns the review's id. Raises `UnknownNameError`
        for an id that `conflicts` does not list.

        >>> _ = world.review(world.false_beliefs()[0], "Tell her.", by="teacher")
        >>> [conflict.notes for conflict in world.conflicts(status="under-review")]
        [('teacher: Tell her.',)]
        """
        return listings.review(self._scope, conflict, note, status=status, by=by)

    def resolve(
        self, conflict: Conflict | str, note: str | None = None, *, by: str | None = None
    ) -> str:
        """`review` a `conflict` as resolved, with a `note` `by` somebody. A new claim reopens it.

        >>> _ = world.resolve(world.false_beliefs()[0], "It is part of the game.")
        >>> [(str(conflict.status), conflict.current) for conflict in world.false_beliefs()]
        [('resolved', True)]
        """
        return self.review(conflict, note, status=ConflictStatus.RESOLVED, by=by)

    def derivations(
        self,
        *,
        at: When | None = None,
        depth: int | None = None,
        minds: Iterable[Sequence[str]] = (),
    ) -> Iterator[Derivation]:
        """All that is derived, as typed values, some subjects at a time and in bounded memory.

        `minds` are chains to include however deep they are.

        >>> [str(fact.proposition) for each in world.derivations() for fact in each.facts
        ...  if fact.proposition.subject == "marble"]
        ['marble is in box']
        """
        return listings.derivations(self._scope, at=at, depth=depth, minds=minds)

    def map(
        self, job: Callable[[Derivation], T], *, at: When | None = None, depth: int | None = None
    ) -> Iterator[T]:
        """What the function `job` gives for each of `derivations`, in order.

        In a large world it runs in worker processes, so it and its results must pickle. Raises
        `TomGraphError` if a worker ends early, as when it runs out of memory.

        >>> from operator import attrgetter
        >>> list(world.map(attrgetter("depth")))
        [2]
        """
        return listings.map_job(self._scope, job, at=at, depth=depth)

    def stats(self, *, sample: int = DEFAULT_SAMPLE) -> Json:
        """Latency by stage, the coverage of each mind, and the accuracy of past predictions.

        Questions keep no clocks: latency comes from probes that this call puts to a fresh view.
        In each scenario it reads at most `sample` subjects, and as many of the latest events.
        A reader's figures come only from what that reader may see.

        >>> [row["agent"] for row in world.stats()["coverage"]["minds"]]
        ['anne', 'sally']
        """
        return metrics.stats(self._scope, sample=sample)

    # What goes wrong, and what may be said

    def misunderstandings(
        self, agent: str | None = None, *, repairs: int = 3
    ) -> list[Misunderstanding]:
        """All of them, or those that one `agent` has a part in, each with up to `repairs` repairs.

        Repairs are worked out when they are first read, and with an `agent` so are `agents` and
        `description`: read them before closing the world.
        Raises `AccessError` for a reader confined to an agent.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> print(world.misunderstandings("sally")[0].repairs[0].description)
        Anne tells Sally that the marble is in the box.
        """
        return foresight.misunderstandings(self._scope, agent, repairs=repairs)

    def plan(
        self,
        formula: FormulaSource | str,
        actors: Who | None = None,
        max_steps: int = 6,
        honest: bool = True,
        *,
        means: str | Iterable[str] | None = None,
        most: int = 3,
        limit: int = DEFAULT_TRIES,
    ) -> Plans:
        """The shortest ways to make a `formula` hold, at `most` three. Nothing is stored.

        A plan has at most `max_steps` acts of the `actors`, by default anybody, and breaks no
        directive at any step. If it is `honest`, speakers say only what they believe. `means`
        chooses among tell, say, report, look, peek, go, move and users' actions. The search tries
        at most `limit` states, and then sets `gave_up`. Raises `AccessError` for a reader confined
        to an agent.

        >>> world.plan({"knows": "sally", "what": {"subject": "marble"}})[0]
        <Plan: Anne tells Sally that the marble is in the box.>
        """
        return plans.plan(self._scope, formula, actors, max_steps, honest, means, most, limit)

    def directives(self, *, at: When | None = None) -> list[Compliance]:
        """Each directive in force, with its alignment and its violations.

        Raises `AccessError` for a reader confined to an agent.

        >>> _ = world.directive("must-know", subject="marble")
        >>> [(each.alignment, len(each.violations)) for each in world.directives()]
        [(0.5, 1)]
        """
        return foresight.directives(self._scope, at=at)

    def check(self, items: "Source | None" = None, *, story: str | None = None) -> Verdict:
        """Whether an utterance, or any other items, would keep the directives. Nothing is stored.

        Give `items` as to `add`, or the sentences of a `story`. The verdict is falsy if they would
        break one. Raises `InputError` unless just one of the two is given, and `AccessError` for a
        reader confined to an agent.

        >>> _ = world.directive("must-not-know", "sally", "marble")
        >>> bool(world.check(story="Anne told Sally that the marble is in the box."))
        False
        """
        return permission.check(self._scope, items, story=story)

    def ur_input(
        self,
        user: str,
        question: str | Mapping[str, object] | None = None,
        *,
        speaker: str | None = None,
        language: str = SOURCE_LANGUAGE,
        register: Register = "formal",
        intent: str | None = None,
        target: str | None = None,
        predicate: str | None = None,
        da_input_id: str | None = None,
    ) -> Json:
        """What to say to a `user`, as a PGM-URI: what the `speaker` believes, or else reality.

        `question` is English, or a DA Input. In its place, give a `target` with an `intent` or a
        `predicate`. `language` and `register` ("formal" or "informal") choose the words, and
        `da_input_id` goes into the trace. Nothing is stored; `add` takes the result as the user
        having been told.

        Raises `InputError` for a request that is not clear, and `AccessError` for a reader confined
        to an agent.

        >>> world.ur_input("sally", "Where is the marble?")["EnhancedResponse"]["Text"]
        'You may think that the marble is in the basket. In fact, the marble is in the box.'
        """
        return responses.ur_input(
            self._scope,
            user,
            question,
            speaker=speaker,
            language=language,
            register=register,
            intent=intent,
            target=target,
            predicate=predicate,
            da_input_id=da_input_id,
        )

    # The graph

    def export(
        self,
        path: Target | None = None,
        *,
        format: str | None = None,
        at: When | None = None,
        depth: int | None = None,
        mind: str | Sequence[str] | None = None,
        include: Include = "public",
        derived: bool = True,
        history: bool = False,
    ) -> str:
        """The world as RDF text; or "", if it is streamed to a `path` or a binary stream.

        `format` is trig (the default, unless the path's suffix tells), turtle, nquads, jsonld,
        ntriples or rdfxml. With `mind`, the only plain triples are that mind's. The owner's export
        holds public items unless `include` is "restricted" or "all", and a `LeftOutWarning` counts
        the rest. A reader's holds what that reader may see.

        Without `derived`, it leaves out the statuses and conflicts that the files of
        queries/rules/ conclude, so that another engine can. With `history`, it has the beliefs and
        facts that have ended too, and when each was held.

        A file appears whole or not at all. Raises `InputError` if the path is a store, cannot be
        written, or tells no format.

        >>> _ = world.export("game.trig")
        >>> copy = World()
        >>> _ = copy.add("game.trig")
        >>> copy.mind("anne", "sally").about("marble").value
        'basket'
        """
        return export.export(
            self._scope,
            path,
            format=format,
            at=at,
            depth=depth,
            mind=mind,
            include=include,
            derived=derived,
            history=history,
        )

    def to_rdflib(
        self, *, at: When | None = None, depth: int | None = None, history: bool = False
    ) -> "rdflib.Dataset":
        """All that the caller may see, as an rdflib `Dataset` with one named graph a mind.

        `history` is as for `export`.

        >>> from rdflib import URIRef
        >>> sally = world.to_rdflib().graph(URIRef("urn:tom-graph:mind-of/sally"))
        >>> [str(value) for value in sally.objects(URIRef("urn:tom-graph:name/marble"))]
        ['urn:tom-graph:name/basket']
        """
        return export.to_rdflib(self._scope, at=at, depth=depth, history=history)

    def query(
        self,
        sparql: str,
        *,
        at: When | None = None,
        depth: int | None = None,
        history: bool = False,
        timeout: float = DEFAULT_SECONDS,
    ) -> Results:
        """Run `sparql`: a SPARQL 1.1 query, or a saved one's name. Our prefixes are predeclared.

        Without `GRAPH` it sees the records, the conflicts, the vocabulary, and the facts of an only
        scenario. `history` is as for `export`.

        A mind deeper than `depth` is computed if the query names it. Without a `depth`, minds go as
        deep as the query looks. Raises `QueryError` for a malformed query, an update, `SERVICE`, or
        a search for minds of any depth; `QueryTimeoutError` after `timeout` seconds;
        `QueryMemoryError`; and `UnknownNameError` for a name that no saved query has.

        >>> rows = world.query("SELECT ?in { GRAPH mind:sally { name:marble tom:locatedIn ?in } }")
        >>> print(rows[0]["in"])
        urn:tom-graph:name/basket
        """
        return querying.query(
            self._scope, sparql, at=at, depth=depth, history=history, timeout=timeout
        )

    def stream_query(
        self, query: Query, *, at: When | None = None, depth: int | None = None
    ) -> AbstractContextManager[Reply]:
        """The results as they come, already serialised. Leaving the block stops the query.

        `query` holds the text, with the dataset, media types and limits. The errors are those of
        `World.query`, and may be raised while the reply is read.

        >>> from tom_graph.reasoning.sparql.pool import Query
        >>> query = Query("SELECT (1 + 1 AS ?sum) {}", rows_type="text/csv")
        >>> with world.stream_query(query) as reply:
        ...     b"".join(reply.chunks).split()
        [b'sum', b'2']
        """
        return querying.stream_query(self._scope, query, at=at, depth=depth)

    def publish(
        self,
        url: str,
        *,
        query_url: str | None = None,
        auth: tuple[str, str] | None = None,
        token: str | None = None,
        include: Include = "public",
        at: When | None = None,
        depth: int | None = None,
        base: str | None = None,
        source: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        retries: int = RETRIES,
        request_bytes: int = REQUEST_BYTES,
    ) -> Publication:
        """Make the SPARQL store at `url` hold what `export` gives, by sending only the difference.

        Whatever else this world put there under the same `base` is removed; a scenario's view keeps
        to that scenario. `include` is as for `export`. `query_url` is the query endpoint, if `url`
        does not tell it. `auth` is a user and a password, and `token` a bearer token. A request
        holds up to `request_bytes`, and is repeated up to `retries` times. `dry_run` only counts.

        What another world put there is removed only with `replace`. Worlds that give the same
        `source`, which is any name, count as one: that suits a world made afresh for each run.

        Raises `PublishError` if the store refuses, cannot be reached, or does not end up as it
        should. Only a change that fits in one request can be atomic, so publish again after that.

        >>> world.publish("http://127.0.0.1:7878").added > 0
        True
        >>> world.publish("http://127.0.0.1:7878").added
        0
        """
        from tom_graph.sparql import publishing  # It loads an HTTP client.

        return publishing.publish(
            self._scope,
            url,
            query_url=query_url,
            auth=auth,
            token=token,
            include=include,
            at=at,
            depth=depth,
            base=base,
            source=source,
            replace=replace,
            dry_run=dry_run,
            retries=retries,
            request_bytes=request_bytes,
        )

    # The journal

    @property
    def position(self) -> int:
        """How many entries the journal holds; a value for `as_of` and `changes`.

        >>> world.position
        4
        """
        with self._scope.engine:
            return self._scope.view().selection.position

    def changes(
        self, since: AsOf = 0, until: AsOf | None = None, *, depth: int | None = None
    ) -> Changes:
        """The items added after one point, and the answers and conflicts that they changed.

        `since` and `until` are points as for `as_of`. To follow a world, pass the result's `until`
        as the next `since`: the cost is then that of the topics touched. On a what-if view, the
        hypothetical items come last. Raises `InputError` if `since` comes after `until`.

        >>> sorted(str(conflict.kind) for conflict in world.changes("out", depth=1).opened)
        ['disagreement', 'false-belief']
        """
        return changes.changes(self._scope, since, until, depth=depth)

    def subscribe(
        self, callback: Callable[[Changes], object], *, depth: int | None = None
    ) -> Subscription:
        """Call back after each commit in which a status changed, or a conflict opened or closed.

        `callback` gets the `Changes`, in the thread that committed. What it raises is logged, and
        undoes nothing. Raises `AccessError` on a view that never changes: `as_of` or `what_if`.

        >>> subscription = world.subscribe(lambda changes: print(len(changes.closed)), depth=1)
        >>> _ = world.tell("anne", "marble", object="box", to="sally")
        2
        >>> subscription.cancel()
        """
        return changes.subscribe(self._scope, callback, depth=depth)

    def audit(self, id: str) -> AuditTrail:
        """The trail of the item with this `id`, retracted or not, or of an inferred record.

        Raises `UnknownNameError` if there is none, `InputError` if several scenarios have one, and
        `AccessError` for a reader confined to an agent.

        >>> trail = world.audit("swap")
        >>> trail.position, trail.kind, trail.actor
        (4, 'move', 'anne')
        """
        return audit.audit(self._scope, id)

    @property
    def head(self) -> str:
        """The hash of the journal's last entry. It vouches for all the entries before it.

        Raises `AccessError` on a view from `as_reader`, `as_of` or `what_if`.

        >>> len(world.head)
        64
        """
        return audit.head(self._scope)

    def verify(self, head: str | None = None) -> Verification:
        """Check the hash chain and every index. A fault is reported in the result, not raised.

        With a `head` that was kept from earlier, the chain must pass through it. Raises
        `InputError` if that is no hash, and `AccessError` as the property `head` does.

        >>> kept = world.head
        >>> _ = world.leave("anne")
        >>> world.verify(kept).ok, world.verify("f" * 64).ok
        (True, False)
        """
        return audit.verify(self._scope, head)

    def reindex(self) -> None:
        """Rebuild every index from the journal.

        Raises `StoreError`, and writes nothing, if the journal itself is damaged.

        >>> world.reindex()
        >>> world.verify().ok
        True
        """
        audit.reindex(self._scope)

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy the whole store to `path`, as it is at one moment. Others may go on writing.

        Raises `InputError` if the file exists, and `AccessError` as `head` does.

        >>> world.backup("monday.tom")
        >>> with World("monday.tom", create=False) as copy:
        ...     copy.who_is_wrong("marble")
        ['sally']
        """
        audit.backup(self._scope, path)

    # Retention, consent and erasure

    def unenforced(self) -> list[Unenforced]:
        """The texts in `retention` and `consent` that the engine cannot act on.

        New items with such a text are refused, so only a store that 0.1.0 wrote can have any.

        >>> _ = world.agent("bob", retention="30 days")
        >>> world.unenforced()
        []
        """
        return retention.unenforced(self._scope)

    def withdraw_consent(
        self, item: str | Sequence[str] | None = None, *, entity: str | None = None
    ) -> list[str]:
        """Stop serving some items, or all that name an `entity`, in views of the past too.

        `item` is an id or several. It is final, but the items stay in the store until they are
        forgotten. Those that the entity shares with others stay in service, and lose the name as
        in `forget`. Returns the ids of both kinds. Raises `InputError` unless just one of the two
        is given, and `UnknownNameError` if it names nothing.

        >>> world.withdraw_consent("swap")
        ['swap']
        >>> world.mind().about("marble").value
        'basket'
        """
        return retention.withdraw_consent(self._scope, item, entity=entity)

    def forget(
        self,
        item: str | Sequence[str] | None = None,
        *,
        entity: str | None = None,
        expired: bool = False,
        dry_run: bool = False,
    ) -> Erasure:
        """Erase some items, an `entity`, or all that has `expired` or is without consent.

        `item` is an id or several. It cannot be undone, and it rewrites the whole file. `dry_run`
        only tells what would go. Raises `InputError` unless just one of the three is given, and
        `UnknownNameError` if it names nothing.

        >>> world.forget("swap").erased
        ['swap']
        >>> world.verify().erased
        1
        """
        return retention.forget(self._scope, item, entity=entity, expired=expired, dry_run=dry_run)

    # A page at a time, for screens

    def grid(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        subjects: str = "",
        wrong_only: bool = False,
        first_row: int = 0,
        rows: int = 25,
        first_column: int = 0,
        columns: int = 5,
        keep: tuple[Sequence[str], Slot] | None = None,
        seconds: float | None = None,
    ) -> Grid:
        """What each agent believes, or what `mind` thinks that each does: a `Grid` of answers.

        It has up to `rows` minds from `first_row`, and `columns` matters from `first_column`. The
        page moves if it must, to `keep` the cell of a mind and a column on it. `wrong_only` keeps
        the columns with a false or mistaken answer, and the rows that have one on the page.

        `agents` and `subjects` keep the names that hold each of their words, whatever the case and
        accents. An agent's whole name keeps that agent alone. After `seconds` the search stops with
        `searching` set, and asking again takes it further.

        >>> [(row.mind, row.answers[0].value) for row in world.grid(subjects="marble").rows]
        [(('anne',), 'box'), (('sally',), 'basket')]
        """
        return grid(
            self._scope,
            mind,
            at=at,
            agents=agents,
            subjects=subjects,
            wrong_only=wrong_only,
            first_row=first_row,
            rows=rows,
            first_column=first_column,
            columns=columns,
            keep=keep,
            seconds=seconds,
        )

    def cell(self, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
        """The answer of `mind` in a grid's `column`: a subject, a predicate and a qualifier.

        Unlike `about`, it reaches modal and past propositions too.

        >>> world.cell(["sally"], world.grid(subjects="marble").columns.items[0])
        <Answer sally: marble located_in 'basket', false-belief>
        """
        return cell(self._scope, mind, column, at=at)

    def wrong_beliefs(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        subjects: str = "",
        depth: int | None = None,
        first: int = 0,
        count: int = 25,
        seconds: float | None = None,
    ) -> WrongBeliefs:
        """Up to `count` from `first` of the false or misattributed answers in and inside `mind`.

        It looks in every mind that a record names, and follows events `depth` agents further in:
        by default 2, or 1 among more than 20. `agents`, `subjects` and `seconds` are as for `grid`.
        Raises `AccessError` for a reader confined to an agent.

        >>> [each.answer.mind for each in world.wrong_beliefs().page.items]
        [('sally',), ('anne', 'sally'), ('sally', 'anne')]
        """
        return wrong_beliefs(
            self._scope,
            mind,
            at=at,
            agents=agents,
            subjects=subjects,
            depth=depth,
            first=first,
            count=count,
            seconds=seconds,
        )

    def chronicle(
        self,
        *,
        at: When | None = None,
        number: int | None = None,
        around: int = 20,
        unfold: int = 0,
    ) -> Chronicle:
        """The moments around a time, or around the one of a `number`. By default, the last ones.

        `around` is how many to give on each side, and `unfold` how many of the middle one's other
        records to put in words.

        >>> [moment.text for moment in world.chronicle(at="out", around=0).moments]
        ['Sally left.']
        """
        return chronicle(self._scope, at=at, number=number, around=around, unfold=unfold)

    def conflict_page(
        self,
        kind: str | None = None,
        status: ConflictStatus | str | None = None,
        *,
        at: When | None = None,
        agents: str = "",
        subjects: str = "",
        depth: int | None = None,
        first: int = 0,
        count: int = 20,
        keep: str | None = None,
        seconds: float | None = None,
    ) -> Page[Conflict]:
        """Up to `count` of the scenario's `conflicts` from `first`, with their total.

        `kind` and `status` are as for `conflicts`, and "open" is any status but resolved. `keep` is
        the id of one to keep on the page. `agents`, `subjects` and `seconds` are as for `grid`, and
        `depth` as for `wrong_beliefs`. Without `seconds`, it derives them all to count them.

        >>> page = world.conflict_page("false-belief", "open", agents="sally")
        >>> page.total, page.items[0].subject
        (1, 'marble')
        """
        return conflict_page(
            self._scope,
            kind,
            status,
            at=at,
            agents=agents,
            subjects=subjects,
            depth=depth,
            first=first,
            count=count,
            keep=keep,
            seconds=seconds,
        )

    def conflict_on(
        self, subject: str, id: str, *, at: When | None = None, depth: int | None = None
    ) -> Conflict:
        """The conflict with this `id`, for `why` or `review`, found by deriving only its subject.

        Raises `UnknownNameError` if there is no such conflict at that time.

        >>> id = world.false_beliefs()[0].id
        >>> world.conflict_on("marble", id).minds
        (('sally',), ())
        """
        return conflict_on(self._scope, subject, id, at=at, depth=depth)

    def forecast_page(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        first: int = 0,
        count: int = 10,
        seconds: float | None = None,
    ) -> Page[Outlook]:
        """What `mind` will do, then what it thinks each agent will; of those who want anything.

        Then come those who are searching or carrying, with their likely goals. It gives
        up to `count` from `first`, and `agents` and `seconds` are as for `grid`. A confined reader
        gets only its own agent, as it may not learn who else there is.

        >>> _ = world.desire("sally", predicate="has", object="marble")
        >>> [(each.mind, each.forecast) for each in world.forecast_page().items]
        [(('sally',), [<Prediction sally: go room, fails>])]
        """
        return forecast_page(
            self._scope, mind, at=at, agents=agents, first=first, count=count, seconds=seconds
        )

    def message_page(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        words: str = "",
        first: int = 0,
        count: int = 25,
        seconds: float | None = None,
    ) -> Page[Message]:
        """Up to `count` from `first` of the messages that reached `mind`, the latest first.

        `agents` filters the speakers and `words` the texts. They and `seconds` are as for `grid`.

        >>> _ = world.say("anne", "Lunch?", to="sally", unread="sally")
        >>> world.message_page().total, world.message_page(["sally"]).total
        (1, 0)
        """
        return message_page(
            self._scope,
            mind,
            at=at,
            agents=agents,
            words=words,
            first=first,
            count=count,
            seconds=seconds,
        )

    # Pictures

    def timeline(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        mind: Sequence[str] = (),
        at: When | None = None,
        agents: str = "",
        qualifier: str = "",
    ) -> "TimelinePicture":
        """A picture of who believed what about a subject, and when. A notebook shows it.

        It has a lane for each agent, or for what `mind` thinks of each. The predicate is as for
        `Mind.about`. `agents` and `qualifier` are as in a `grid`. `to_svg` gives or saves it.

        >>> picture = world.timeline("marble")
        >>> [str(answer.status) for answer in picture.lanes[-1].answers]
        ['known', 'false-belief']
        >>> picture.to_svg("marble.svg")[:4]
        '<svg'
        """
        from tom_graph.pictures.timeline import timeline

        return timeline(self._scope, subject, predicate, mind, at, agents, qualifier)

    def tellings(
        self,
        subject: str,
        predicate: str | None = None,
        *,
        mind: Sequence[str] = (),
        at: When | None = None,
        agents: str = "",
    ) -> "TellingsPicture":
        """A picture of who told whom about a subject, and who refused it. A notebook shows it.

        With `mind`, it is as that mind sees it. `agents` keeps the claims that some agents made or
        heard, and is written as for `grid`.

        >>> _ = world.tell("sally", "marble", object="basket", to="anne")
        >>> [(each.speaker, each.hearers["anne"].taken) for each in world.tellings("marble").tellings]
        [('sally', False)]
        """  # noqa: E501
        from tom_graph.pictures.tellings import tellings

        return tellings(self._scope, subject, predicate, mind, at, agents)


def scope_of(world: World) -> Scope:
    """For the interfaces, which need more of a world than its users do."""
    return world._scope


def granted(world: World, grant: Grant, *, is_durable: bool = True) -> World:
    """The world as a remote caller may read and write it."""
    return world_of(world._scope.granting(grant, is_durable))


def world_of(scope: Scope) -> World:
    world = World.__new__(World)
    world._scope = scope
    return world


def _claim(subject: str, predicate: str, value: Value | None) -> dict[str, object]:
    if value is None and predicate != LOCATED_IN:
        fix = f"{predicate!r} was taken as the predicate. For a place, write object={predicate!r}."
        raise InputError("is required", field="object", fix=fix)
    return {"subject": subject, "predicate": predicate, "object": value}


def _aim(
    scope: Scope,
    kind: str,
    who: Who | None,
    subject: str | None,
    predicate: str | None,
    value: Value | None,
    options: Mapping[str, object],
) -> str:
    claim = {"subject": subject, "predicate": predicate, "object": value}
    return store_one(scope, {"declare": kind, "who": who, **claim, **options})
