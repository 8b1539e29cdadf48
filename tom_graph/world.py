"""A world, and its views."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import msgspec

from tom_graph.dialogue import responses
from tom_graph.engine.engine import Engine, Receipt
from tom_graph.engine.grants import OWNER, Grant
from tom_graph.engine.graphs import GraphSource, RuleSource
from tom_graph.engine.loading import CurrentStage, Source, story_items
from tom_graph.engine.scope import AsOf, Scope, When
from tom_graph.engine.writing import graph_reader, raws_of, store, store_one, store_rules, suppose
from tom_graph.findings import Breach, Conflict, Derivation
from tom_graph.formats.iris import DEFAULT_BASE, Iris
from tom_graph.formats.mpai import Form
from tom_graph.formats.mpai_types.ur_input import FRAGMENT
from tom_graph.governance import audit, retention
from tom_graph.governance.audit import AuditTrail
from tom_graph.governance.erasure import Erasure
from tom_graph.governance.retention import Unenforced
from tom_graph.journal.database import is_store
from tom_graph.journal.verification import Verification
from tom_graph.language.phrasebook import Register
from tom_graph.mind import Mind
from tom_graph.planning import compliance
from tom_graph.planning.compliance import Compliance, Verdict
from tom_graph.planning.prediction import Forecast
from tom_graph.planning.repairs import Misunderstanding
from tom_graph.questions import browsing, foresight, many_minds, metrics, why
from tom_graph.questions.answers import Answer, Belief, SharedBelief
from tom_graph.questions.browsing import Chronicle, Grid, Page
from tom_graph.questions.metrics import DEFAULT_SAMPLE
from tom_graph.questions.proof import Proof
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
from tom_graph.values.names import (
    Chain,
    chain_of,
    clean_name,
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
from tom_graph.values.terms import (
    LOCATED_IN,
    Access,
    ConflictKind,
    ConflictStatus,
    Json,
    Slot,
    Value,
)

if TYPE_CHECKING:
    import rdflib


class World:
    """Items, and all that follows from them. Threads may share it.

    `World()` lives in memory. `World(path)` is durable, and makes the store unless `create` is
    false. `World(scratch=True)` lives in a temporary file, for input too large for memory.
    `base` is where the IRIs of its graph begin. Bulk work takes all cores, or `workers`.

    >>> world = World()
    >>> _ = world.enter(["sally", "anne"], "room"), world.move("marble", "basket", by="sally")
    >>> _ = world.leave("sally"), world.move("marble", "box", by="anne")
    >>> world.mind("anne", "sally").about("marble")
    <Answer anne > sally: marble located_in 'basket', false-belief>
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = True,
        scratch: bool = False,
        base: str = DEFAULT_BASE,
        workers: int | None = None,
        **policy: Unpack[PolicyOptions],
    ) -> None:
        try:
            settings = msgspec.convert(policy, Policy)
        except msgspec.ValidationError as error:
            raise InputError(str(error), field="policy") from None
        iris, source = Iris(base), None if path is None else Path(path)
        engine = Engine(source, settings, create=create, scratch=scratch and not source)
        self._scope = Scope(engine, iris, workers)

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

    @staticmethod
    def is_store(path: str | os.PathLike[str]) -> bool:
        """Whether a file is to be opened as a store, and not added as data."""
        return is_store(Path(path))

    def close(self) -> None:
        """Close the world, and all its views."""
        with self._scope.engine.lock:
            self._scope.engine.journal.close()

    @property
    def position(self) -> int:
        """How many items the journal holds; a value for `as_of`."""
        with self._scope.engine:
            return self._scope.view().selection.position

    def scenario(self, name: str = "", instance: str | None = None) -> "World":
        """A view of one scenario. `instance` is MPAI's `MInstanceID`."""
        return _world_of(self._scope.of_scenario(scenario_key(name, instance)))

    def scenarios(self) -> list["World"]:
        """A view of each scenario that holds anything."""
        with self._scope.engine:
            return [
                _world_of(self._scope.of_scenario(key))
                for key in self._scope.keys(self._scope.view())
            ]

    @property
    def grant(self) -> Grant:
        """What its caller may read and write: everything, unless a server has granted less."""
        return self._scope.grant or OWNER

    @property
    def name(self) -> str:
        """The name of this view's scenario; empty for the default one."""
        return scenario_parts(self._scope.scenario or "")[0]

    @property
    def instance(self) -> str:
        """The `MInstanceID` of this view's scenario, if it has one."""
        return scenario_parts(self._scope.scenario or "")[1]

    def as_of(self, point: AsOf) -> "World":
        """A read-only view of what the store would have answered at a point of its journal."""
        with self._scope.engine:
            return _world_of(self._scope.at_point(point))

    def as_reader(self, agent: str | Reader | None = None, *, restricted: bool = False) -> "World":
        """A read-only view, derived only from what a reader may see. By default, the public.

        An agent also sees its private items, and is confined to the minds that begin with it.
        """
        if self._scope.reader is not None:
            raise AccessError("A reader's view cannot change its reader.")
        if not isinstance(agent, Reader):
            name = None if agent is None else clean_name(agent, "agent")
            agent = Reader(agent=name, restricted=restricted)
        with self._scope.engine:
            return _world_of(self._scope.for_reader(agent))

    def what_if(
        self,
        items: Source = (),
        *,
        mind: Who | None = None,
        ontology: "GraphSource | None" = None,
        rules: RuleSource | Sequence[RuleSource] = (),
    ) -> "World":
        """A read-only view of the world as it stands, with hypothetical items added.

        The options are as for `add`, `add_ontology` and `add_rules`.
        """
        with self._scope.engine:
            other = self._scope.frozen()
            reader = graph_reader(other)
            axioms = () if ontology is None else reader.ontology(ontology, None)
            for raws in axioms, reader.rules(rules), raws_of(other, items, mind=mind):
                suppose(other, raws)
            return _world_of(other)

    def add(
        self,
        items: Source,
        *,
        format: str | None = None,
        conventions: str | None = None,
        mind: Who | None = None,
    ) -> Receipt:
        """Add a dict, several, a file, a binary stream or an rdflib graph.

        A file's extension gives its format unless `format` does; `conventions` is for stories.
        With `mind`, the source is plain RDF triples: facts if it is `()`, else that mind's beliefs.
        """
        return store(self._scope, raws_of(self._scope, items, format, conventions, mind))

    def batch(self) -> AbstractContextManager[None]:
        """Make many calls one transaction: if the block raises, none of them is stored."""
        self._scope.require_owner_writing()
        return self._scope.engine.transaction()

    def enter(self, who: Who, place: str, **options: Unpack[EventOptions]) -> str:
        """Entering one place leaves the former. Everybody there sees what is in plain sight."""
        return store_one(self._scope, {"event": "enter", "who": who, "place": place, **options})

    def leave(self, who: Who, **options: Unpack[EventOptions]) -> str:
        return store_one(self._scope, {"event": "leave", "who": who, **options})

    def move(
        self, what: str, to: str, by: str | None = None, **options: Unpack[EventOptions]
    ) -> str:
        """Put a thing in a container, a place or an agent's hands. A new name is a container."""
        return store_one(
            self._scope, {"event": "move", "what": what, "to": to, "by": by, **options}
        )

    def look(self, who: Who, into: str, **options: Unpack[EventOptions]) -> str:
        return store_one(self._scope, {"event": "look", "who": who, "into": into, **options})

    def set(
        self,
        subject: str,
        predicate: str = LOCATED_IN,
        object: Value | None = None,
        *,
        by: str | None = None,
        **options: Unpack[StatementOptions],
    ) -> str:
        """Make something so, before its witnesses or whoever is where the subject is."""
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
        **options: Unpack[StatementOptions],
    ) -> str:
        """Claim something to some hearers, or to everybody in the speaker's place."""
        claim = _claim(subject, predicate, object)
        speech = {"speaker": speaker, "to": to, "mind": mind, "sincere": sincere}
        return store_one(self._scope, {"event": "tell", **speech, **claim, **options})

    def retract(self, item: str, reason: str | None = None, **options: Unpack[ItemOptions]) -> str:
        """Take an item back altogether, by its id. The journal keeps both."""
        return store_one(self._scope, {"retract": item, "reason": reason, **options})

    def place(self, name: str, **options: Unpack[ItemOptions]) -> str:
        return store_one(self._scope, {"declare": "place", "name": name, **options})

    def container(
        self,
        name: str,
        place: str | None = None,
        *,
        opaque: bool = True,
        **options: Unpack[ItemOptions],
    ) -> str:
        fields = {"name": name, "place": place, "opaque": opaque}
        return store_one(self._scope, {"declare": "container", **fields, **options})

    def agent(self, name: str, **options: Unpack[ItemOptions]) -> str:
        """Name somebody who has taken part in nothing yet."""
        return store_one(self._scope, {"declare": "agent", "name": name, **options})

    def group(self, name: str, members: Who, **options: Unpack[ItemOptions]) -> str:
        """Declaring a group again changes its members from then on."""
        return store_one(
            self._scope, {"declare": "group", "name": name, "members": members, **options}
        )

    def trust(self, hearer: str, speaker: str, level: float, **options: Unpack[ItemOptions]) -> str:
        """Below 0.5, the hearer does not believe the speaker."""
        fields = {"hearer": hearer, "speaker": speaker, "level": level}
        return store_one(self._scope, {"declare": "trust", **fields, **options})

    def predicate(
        self, name: str, values: Literal["one", "many"], **options: Unpack[ItemOptions]
    ) -> str:
        return store_one(
            self._scope, {"declare": "predicate", "name": name, "values": values, **options}
        )

    def exclusive(self, values: Sequence[Value], **options: Unpack[ItemOptions]) -> str:
        return store_one(self._scope, {"declare": "exclusive", "values": values, **options})

    def desire(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """An agent would like something to be so."""
        return _aim(self._scope, "desire", who, subject, predicate, object, options)

    def goal(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[AttitudeOptions],
    ) -> str:
        """An agent is working towards it."""
        return _aim(self._scope, "goal", who, subject, predicate, object, options)

    def intention(
        self,
        who: Who,
        subject: str | None = None,
        predicate: str | None = None,
        object: Value | None = None,
        **options: Unpack[IntentionOptions],
    ) -> str:
        """An agent has settled on it, or on an `action` with its `target`."""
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
        """Something that plans may use. In a condition, `?agent` is the actor."""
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
        """A rule for some agents or groups; by default, for everybody."""
        return _aim(
            self._scope, "directive", who, subject, predicate, object, {"kind": kind, **options}
        )

    def add_story(self, text: str, conventions: str | None = None) -> Receipt:
        """Add the events of a story in the controlled English of docs/stories.md.

        `conventions` reads it as a benchmark's labels assume: `tomi`, `hi-tom` or `exploretom`.
        A sentence that cannot be read raises `InputError`, and nothing is stored.
        """
        if not isinstance(text, str):
            fix = "Use `add` for a file, or for items."
            raise InputError("must be text", field="story", value=text, fix=fix)
        return store(
            self._scope, story_items(text, "story", conventions, CurrentStage(self._scope))
        )

    def ask(self, question: str) -> Answer:
        """Answer a question such as "Where does Anne think Sally thinks the marble is?"."""
        from tom_graph.dialogue.inquiry import Inquiry  # It loads the grammar.

        with self._scope.engine:
            return Inquiry(self._scope, question).answer()

    def mind(self, *agents: str) -> Mind:
        """`mind("anne", "sally")` is what Anne thinks Sally believes; `mind()` is reality."""
        chain = chain_of(agents)
        many_minds.check_mind(self._scope, chain)
        return Mind(self._scope, chain)

    def agents(self) -> list[str]:
        """The scenario's agents, in order. A reader confined to one gets only that one."""
        return many_minds.agents(self._scope)

    def who_knows(
        self,
        subject: str,
        predicate: str | None = None,
        object: Value | None = None,
        *,
        at: When | None = None,
    ) -> list[str]:
        """The agents whose answer on a subject is `known`; with `object`, who know just that."""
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
        """The agents who believe a proposition, rightly or not."""
        return many_minds.who_believes(
            self._scope, subject, predicate, object, negated=negated, at=at
        )

    def who_is_wrong(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents whose belief on a subject clashes with reality."""
        return many_minds.who_is_wrong(self._scope, subject, predicate, at=at)

    def who_is_ignorant(
        self, subject: str, predicate: str | None = None, *, at: When | None = None
    ) -> list[str]:
        """The agents who have no belief on a subject."""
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
        """Whether each of some agents, or of a declared group, believes a proposition."""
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
        """Whether each believes it, and believes that each does, and so on without end."""
        return many_minds.common_belief(
            self._scope, group, subject, predicate, object, negated=negated, at=at
        )

    def lies(self, *, at: When | None = None) -> list[Lie]:
        """Every claim that its speaker did not believe, in order, with whom it deceived."""
        return many_minds.lies(self._scope, at=at)

    def label(
        self,
        name: str,
        text: str,
        language: str = SOURCE_LANGUAGE,
        *,
        pronoun: str | None = None,
        **options: Unpack[ItemOptions],
    ) -> str:
        """Say what a name is called in a language's sentences, with its article."""
        fields = {"name": name, "text": text, "language": language, "pronoun": pronoun}
        return store_one(self._scope, {"declare": "label", **fields, **options})

    def why(
        self,
        what: Conflict | Answer | Belief | str,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> Proof:
        """The proof of a conflict or an answer, or of the conflict or record that has an id.

        `at` and `depth` are those under which `conflicts` or `records` listed it.
        """
        if isinstance(what, str) and what.startswith(FRAGMENT):
            return responses.why_fragment(self._scope, what)
        return why.why(self._scope, what, at=at, depth=depth)

    def derivations(
        self,
        *,
        at: When | None = None,
        depth: int | None = None,
        minds: Iterable[Sequence[str]] = (),
    ) -> Iterator[Derivation]:
        """All that is derived, some subjects at a time, in bounded memory."""
        return listings.derivations(self._scope, at=at, depth=depth, minds=minds)

    def map(
        self, job: Callable[[Derivation], T], *, at: When | None = None, depth: int | None = None
    ) -> Iterator[T]:
        """What a function gives for each of `derivations`, in order.

        In a large world it runs in worker processes, so it and its results must pickle.
        """
        return listings.map_job(self._scope, job, at=at, depth=depth)

    def records(
        self, form: Form | None = None, *, at: When | None = None, depth: int | None = None
    ) -> list[Json]:
        """Knowledge records with their derived fields: the given ones in order, then the inferred.

        Each is in the form in which it came, unless `form` is "table" or "schema".
        """
        return listings.records(self._scope, form, at=at, depth=depth)

    def conflicts(
        self,
        kind: ConflictKind | str | None = None,
        status: ConflictStatus | str | None = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> list[Conflict]:
        """Every conflict, resolved ones too, or those of one kind or status."""
        return listings.conflicts(self._scope, kind, status, at=at, depth=depth)

    def false_beliefs(self, *, at: When | None = None) -> list[Conflict]:
        """The conflicts between an agent's own belief and reality whose cause is still there."""
        return listings.false_beliefs(self._scope, at=at)

    def review(
        self,
        conflict: Conflict | str,
        note: str | None = None,
        *,
        status: ConflictStatus | str = ConflictStatus.UNDER_REVIEW,
        by: str | None = None,
    ) -> str:
        """Give a conflict a status and a note. The note outlasts the conflict's cause."""
        return listings.review(self._scope, conflict, note, status=status, by=by)

    def resolve(
        self, conflict: Conflict | str, note: str | None = None, *, by: str | None = None
    ) -> str:
        return self.review(conflict, note, status=ConflictStatus.RESOLVED, by=by)

    def add_ontology(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add OWL or RDFS from a file, Turtle text, a binary stream or an rdflib graph.

        All minds share its axioms. What it says of individuals becomes facts, which nobody knows.
        """
        return store(self._scope, graph_reader(self._scope).ontology(source, format))

    def add_rule(self, source: RuleSource, name: str | None = None) -> Receipt:
        """Add a SPARQL CONSTRUCT query, from a file or text, to run inside each mind.

        Raises `RuleError` if it never settles, or reads anything but its own mind.
        """
        return store_rules(self._scope, graph_reader(self._scope).rule(source, name))

    def add_rules(self, sources: RuleSource | Sequence[RuleSource]) -> Receipt:
        """Add several rules, or the `.rq` files of a folder: all of them or none."""
        return store_rules(self._scope, graph_reader(self._scope).rules(sources))

    def add_shapes(self, source: GraphSource, *, format: str | None = None) -> Receipt:
        """Add SHACL shapes for `breaches`. They refuse nothing: a mind may be wrong."""
        return store(self._scope, graph_reader(self._scope).shapes(source, format))

    def breaches(
        self,
        shapes: "GraphSource | None" = None,
        *,
        at: When | None = None,
        depth: int | None = None,
    ) -> list[Breach]:
        """Where reality or a mind, each on its own and with its conclusions, misfits the shapes.

        Those that were added count, and `shapes` too, which is not stored.
        """
        return listings.breaches(self._scope, shapes, at=at, depth=depth)

    def add_mpai(
        self,
        objects: Source,
        holder: Who | None = None,
        *,
        directive: bool = False,
        access: Access | str | None = None,
    ) -> Receipt:
        """Add Beliefs, Desires, Goals, Intents, Motivations and EntityStates to a holder's mind.

        Several names are a nested mind. With `directive`, a Goal or a PGM request binds those
        names, or else everybody. They go into this view's scenario, all of them or none.
        """
        return neighbours.add_mpai(self._scope, objects, holder, directive=directive, access=access)

    def misunderstandings(
        self, agent: str | None = None, *, repairs: int = 3
    ) -> list[Misunderstanding]:
        """All of them, or those that one agent has a part in, each with up to `repairs` repairs."""
        return foresight.misunderstandings(self._scope, agent, repairs=repairs)

    def directives(self, *, at: When | None = None) -> list[Compliance]:
        """Each directive in force, with its alignment and its violations."""
        return foresight.directives(self._scope, at=at)

    def check(self, items: "Source | None" = None, *, story: str | None = None) -> Verdict:
        """Whether an utterance, or any other items, would break a directive. Nothing is stored.

        Give them as to `add`, or as the sentences of a `story`.
        """
        return compliance.check(self._scope, items, story=story)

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
        """What to say to a user, as a PGM-URI: what the speaker believes, or else reality.

        Give a question in English, an `intent` and a `target`, or a DA Input that holds those.
        Nothing is stored; `add` takes the result as the user having been told.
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

    def changes(
        self, since: AsOf = 0, until: AsOf | None = None, *, depth: int | None = None
    ) -> Changes:
        """The items added after one point, and the stances and conflicts that they changed.

        To follow a world, pass the result's `until` as the next `since`: the cost is then that
        of the topics touched. On a what-if view, the hypothetical items come last.
        """
        return changes.changes(self._scope, since, until, depth=depth)

    def subscribe(
        self, callback: Callable[[Changes], object], *, depth: int | None = None
    ) -> Subscription:
        """Call back after each commit in which a status changed, or a conflict opened or closed."""
        return changes.subscribe(self._scope, callback, depth=depth)

    def export(
        self,
        path: Target | None = None,
        *,
        format: str | None = None,
        at: When | None = None,
        depth: int | None = None,
        mind: str | Sequence[str] | None = None,
        include: Include = "public",
    ) -> str:
        """The world as RDF text. Given a path or a binary stream, it streams there and returns "".

        `format` is trig (the default, unless the path's suffix tells), turtle, nquads or jsonld.
        With `mind`, the only plain triples are that mind's. The owner's export holds public items
        unless `include` says more, and a `LeftOutWarning` counts the rest. A reader's holds what
        that reader may see.
        """
        return export.export(
            self._scope, path, format=format, at=at, depth=depth, mind=mind, include=include
        )

    def to_rdflib(self, *, at: When | None = None, depth: int | None = None) -> "rdflib.Dataset":
        """All that the caller may see, with one named graph a mind."""
        return export.to_rdflib(self._scope, at=at, depth=depth)

    def query(
        self,
        sparql: str,
        *,
        at: When | None = None,
        depth: int | None = None,
        timeout: float = DEFAULT_SECONDS,
    ) -> Results:
        """Run a SPARQL 1.1 query, or a saved one by its name. Our prefixes are predeclared.

        A mind deeper than `depth` is computed if the query names it. `timeout` is in seconds.
        """
        return querying.query(self._scope, sparql, at=at, depth=depth, timeout=timeout)

    def stream_query(
        self, query: Query, *, at: When | None = None, depth: int | None = None
    ) -> AbstractContextManager[Reply]:
        """The results as they come, already serialised. Leaving the block stops the query."""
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
        dry_run: bool = False,
        retries: int = RETRIES,
        request_bytes: int = REQUEST_BYTES,
    ) -> Publication:
        """Make a SPARQL store hold what `export` gives, by sending it only the difference.

        Whatever else an export put there under the same base is removed; a scenario's view keeps
        to that scenario. `auth` is a user and a password, and `token` a bearer token. Only a
        change that fits in one request can be atomic. After a `PublishError`, publish again.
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
            dry_run=dry_run,
            retries=retries,
            request_bytes=request_bytes,
        )

    def audit(self, id: str) -> AuditTrail:
        """The trail of an item, retracted or not, or of an inferred record."""
        return audit.audit(self._scope, id)

    @property
    def head(self) -> str:
        """The hash of the journal's last entry. It vouches for all the entries before it."""
        return audit.head(self._scope)

    def verify(self, head: str | None = None) -> Verification:
        """Check the hash chain and every index. `head` is a `head` that was kept from earlier."""
        return audit.verify(self._scope, head)

    def reindex(self) -> None:
        """Rebuild every index from the journal. If that is damaged, nothing is written."""
        audit.reindex(self._scope)

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy the whole store to a new file, as it is at one moment. Others may go on writing."""
        audit.backup(self._scope, path)

    def unenforced(self) -> list[Unenforced]:
        """The texts in `retention` and `consent` that the engine cannot act on."""
        return retention.unenforced(self._scope)

    def withdraw_consent(
        self, item: str | Sequence[str] | None = None, *, entity: str | None = None
    ) -> list[str]:
        """Stop serving some items, or all that name an entity, in views of the past too.

        It is final. The items stay in the store until they are forgotten. Returns their ids.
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
        """Erase some items, an entity, or all that is past its retention or without consent.

        It cannot be undone, and it rewrites the whole file. `dry_run` only tells what would go.
        """
        return retention.forget(self._scope, item, entity=entity, expired=expired, dry_run=dry_run)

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
        seconds: float | None = None,
    ) -> Grid:
        """What each agent believes, or what `mind` thinks that each does.

        `wrong_only` keeps the columns with a false or mistaken answer, and the rows that have one
        in the page's columns.
        """
        return browsing.grid(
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
            seconds=seconds,
        )

    def cell(self, mind: Sequence[str], column: Slot, *, at: When | None = None) -> Answer:
        """One answer of a grid. Unlike `about`, it reaches modal and past propositions too."""
        return browsing.cell(self._scope, mind, column, at=at)

    def chronicle(
        self, *, at: When | None = None, number: int | None = None, around: int = 20
    ) -> Chronicle:
        """The moments around a time, or around the one of a number. By default, the last ones."""
        return browsing.chronicle(self._scope, at=at, number=number, around=around)

    def conflict_page(
        self,
        kind: ConflictKind | None = None,
        status: ConflictStatus | None = None,
        *,
        at: When | None = None,
        agents: str = "",
        subjects: str = "",
        first: int = 0,
        count: int = 20,
        seconds: float | None = None,
    ) -> Page[Conflict]:
        """Some of the scenario's `conflicts`. The subjects after them are not derived."""
        return browsing.conflict_page(
            self._scope,
            kind,
            status,
            at=at,
            agents=agents,
            subjects=subjects,
            first=first,
            count=count,
            seconds=seconds,
        )

    def conflict_on(self, subject: str, id: str, *, at: When | None = None) -> Conflict:
        """A conflict for `why` or `review`, found without deriving any other subject."""
        return browsing.conflict_on(self._scope, subject, id, at=at)

    def forecast_page(
        self,
        mind: Sequence[str] = (),
        *,
        at: When | None = None,
        agents: str = "",
        first: int = 0,
        count: int = 10,
    ) -> Page[tuple[Chain, Forecast]]:
        """What `mind` will do, then what it thinks each agent will; of those who want anything.

        A confined reader gets the first alone, as it may not learn who else there is.
        """
        return browsing.forecast_page(
            self._scope, mind, at=at, agents=agents, first=first, count=count
        )

    def stats(self, *, sample: int = DEFAULT_SAMPLE) -> Json:
        """Latency by stage, the coverage of each mind, and the accuracy of past predictions.

        Questions keep no clocks: latency comes from probes that this call puts to a fresh view.
        In each scenario it reads at most `sample` subjects, and as many of the latest events.
        A reader's figures come only from what that reader may see.
        """
        return metrics.stats(self._scope, sample=sample)


def scope_of(world: World) -> Scope:
    """For the interfaces, which need more of a world than its users do."""
    return world._scope


def granted(world: World, grant: Grant, *, is_durable: bool = True) -> World:
    """The world as a remote caller may read and write it."""
    return _world_of(world._scope.granting(grant, is_durable))


def _world_of(scope: Scope) -> World:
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
