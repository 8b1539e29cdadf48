"""Adding items: any number at once, or one event or declaration at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date, datetime
from typing import Literal, TypedDict, Unpack

from msgspec.structs import replace

from tom_graph.api.graphs import GraphReader
from tom_graph.api.handle import Handle
from tom_graph.api.loading import CurrentStage, Raw, Source, checked, raw_items
from tom_graph.formats.mpai.headers import not_an_item, type_of
from tom_graph.perception.staging import Stage
from tom_graph.reasoning.engine import Located, Receipt
from tom_graph.values.domain import EVERY_SCENARIO
from tom_graph.values.errors import AccessError, InputError
from tom_graph.values.items import Retract
from tom_graph.values.terms import LOCATED_IN, Value

Who = str | Sequence[str]
"""One name, or several."""


class ItemOptions(TypedDict, total=False):
    id: str
    at: str | float | datetime | date
    scenario: str
    access: Literal["public", "restricted", "private"]
    retention: str
    consent: str


class EventOptions(ItemOptions, total=False):
    secretly: Who
    distracted: Who
    witnesses: Who


class StatementOptions(EventOptions, total=False):
    negated: bool
    confidence: float


class Recording(Handle):
    """Each method stores all that it is given, or raises `InputError` and stores nothing.

    Those for one event or declaration return its id.
    """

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
        return self._store(self._raws(items, format, conventions, mind))

    def batch(self) -> AbstractContextManager[None]:
        """Make many calls one transaction: if the block raises, none of them is stored."""
        self._require_writable()
        return self._engine.transaction()

    def enter(self, who: Who, place: str, **options: Unpack[EventOptions]) -> str:
        """Entering one place leaves the former. Everybody there sees what is in plain sight."""
        return self._store_one({"event": "enter", "who": who, "place": place, **options})

    def leave(self, who: Who, **options: Unpack[EventOptions]) -> str:
        return self._store_one({"event": "leave", "who": who, **options})

    def move(
        self, what: str, to: str, by: str | None = None, **options: Unpack[EventOptions]
    ) -> str:
        """Put a thing in a container, a place or an agent's hands. A new name is a container."""
        return self._store_one({"event": "move", "what": what, "to": to, "by": by, **options})

    def look(self, who: Who, into: str, **options: Unpack[EventOptions]) -> str:
        return self._store_one({"event": "look", "who": who, "into": into, **options})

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
        return self._store_one({"event": "set", **claim, "by": by, **options})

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
        return self._store_one({"event": "tell", **speech, **claim, **options})

    def retract(self, item: str, reason: str | None = None, **options: Unpack[ItemOptions]) -> str:
        """Take an item back altogether, by its id. The journal keeps both."""
        return self._store_one({"retract": item, "reason": reason, **options})

    def place(self, name: str, **options: Unpack[ItemOptions]) -> str:
        return self._store_one({"declare": "place", "name": name, **options})

    def container(
        self,
        name: str,
        place: str | None = None,
        *,
        opaque: bool = True,
        **options: Unpack[ItemOptions],
    ) -> str:
        fields = {"name": name, "place": place, "opaque": opaque}
        return self._store_one({"declare": "container", **fields, **options})

    def agent(self, name: str, **options: Unpack[ItemOptions]) -> str:
        """Name somebody who has taken part in nothing yet."""
        return self._store_one({"declare": "agent", "name": name, **options})

    def group(self, name: str, members: Who, **options: Unpack[ItemOptions]) -> str:
        """Declaring a group again changes its members from then on."""
        return self._store_one({"declare": "group", "name": name, "members": members, **options})

    def trust(self, hearer: str, speaker: str, level: float, **options: Unpack[ItemOptions]) -> str:
        """Below 0.5, the hearer does not believe the speaker."""
        fields = {"hearer": hearer, "speaker": speaker, "level": level}
        return self._store_one({"declare": "trust", **fields, **options})

    def predicate(
        self, name: str, values: Literal["one", "many"], **options: Unpack[ItemOptions]
    ) -> str:
        return self._store_one({"declare": "predicate", "name": name, "values": values, **options})

    def exclusive(self, values: Sequence[Value], **options: Unpack[ItemOptions]) -> str:
        return self._store_one({"declare": "exclusive", "values": values, **options})

    def _store_one(self, fields: dict[str, object]) -> str:
        item = {key: value for key, value in fields.items() if value is not None}
        return self._store([("", item, None)]).ids[0]

    def _store(self, raws: Iterable[Raw]) -> Receipt:
        self._require_writable()
        return self._engine.add(self._checked(raws))

    def _checked(self, raws: Iterable[Raw]) -> Iterator[Located]:
        for where, incoming in checked(raws, self._scenario):
            item = incoming.item
            if type(item) is Retract and self._scenario is None and self._is_shared(item):
                incoming.item = replace(item, scenario=EVERY_SCENARIO)
            yield where, incoming

    def _is_shared(self, retraction: Retract) -> bool:
        """Whether its target was declared for every scenario, which it need not say."""
        find, id = self._view().selection.find, retraction.target
        return not (retraction.scenario or find("", id)) and find(EVERY_SCENARIO, id) is not None

    def _raws(
        self, items: Source, format: str | None, conventions: str | None, mind: Who | None
    ) -> Iterator[Raw]:
        if mind is None:
            return raw_items(items, format, conventions, self._stage())
        if isinstance(items, dict) and (name := type_of(items)):
            raise not_an_item(name)
        return self._graph_reader().triples(items, format, mind)

    def _graph_reader(self) -> GraphReader:
        with self._engine:
            return GraphReader(self._view(), self._scenario, self._iris)

    def _stage(self) -> CurrentStage:
        def stage() -> Stage:
            minds = self._reasoner().minds.plain
            return Stage(minds, minds.scenario.latest)

        return CurrentStage(stage)

    def _require_writable(self) -> None:
        if self._supposed:
            raise AccessError("A what-if view cannot be added to; call `what_if` on it again.")
        if self._reader or self._as_of is not None:
            raise AccessError("This view is read-only; add to the world itself.")


def _claim(subject: str, predicate: str, value: Value | None) -> dict[str, object]:
    if value is None and predicate != LOCATED_IN:
        fix = f"{predicate!r} was taken as the predicate. For a place, write object={predicate!r}."
        raise InputError("is required", field="object", fix=fix)
    return {"subject": subject, "predicate": predicate, "object": value}
