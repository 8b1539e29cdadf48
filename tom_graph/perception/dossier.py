"""All that bears on one subject, sorted by predicate and ready to be ordered in time."""

from bisect import insort
from collections.abc import Callable
from operator import attrgetter

from tom_graph.perception.clashes import Clashes
from tom_graph.perception.copying import Index
from tom_graph.perception.roster import main_scene, parting_scene, scenes_of
from tom_graph.perception.stance import Basis, Ground
from tom_graph.perception.track import Track
from tom_graph.values.entries import Entry
from tom_graph.values.items import Container, Move, Record, Review, Set, Tell
from tom_graph.values.names import REALITY, Chain
from tom_graph.values.terms import LOCATED_IN, Proposition, Slot, value_text
from tom_graph.values.time import FOREVER

_order = attrgetter("start", "entry.seq")


class SlotFile(Index):
    __slots__ = (
        "claims",
        "clashes",
        "glimpsed",
        "group_minds",
        "heard",
        "reported_minds",
        "seen",
        "stated",
    )

    def __init__(self, clashes: Clashes) -> None:
        self.clashes = clashes
        self.claims: set[Proposition] = set()
        """Each that any item makes."""
        self.stated: dict[Chain, list[Ground]] = {}
        """Each mind's records, and reality's facts, in order of time."""
        self.group_minds: tuple[Chain, ...] = ()
        """Those of the stated minds that end in a group."""
        self.seen: Track | None = None
        """Events that settle the matter for whoever they reach."""
        self.heard: Track | None = None
        """Events whose effect depends on what was held before."""
        self.reported_minds: tuple[Chain, ...] = (REALITY,)
        """Whose thoughts those events speak of; reality, if they speak of the subject itself."""
        self.glimpsed: Track | None = None
        """Moves into the subject, which show where it stands."""

    def state(self, chain: Chain, ground: Ground) -> None:
        grounds = self.stated.get(chain)
        if grounds is None:
            self.stated[chain] = [ground]
        elif _order(grounds[-1]) <= _order(ground):
            grounds.append(ground)
        else:
            insort(grounds, ground, key=_order)


class Dossier(Index):
    __slots__ = ("clashes", "files", "holders", "name", "reviews", "revision")

    def __init__(self, name: str, clashes: Callable[[str], Clashes]) -> None:
        self.name = name
        self.files: dict[Slot, SlotFile] = {}
        self.holders: set[str] = set()
        """Whatever it was ever said to be in, by anybody."""
        self.reviews: list[Entry] = []
        self.clashes = clashes
        self.revision = 0
        """Changes whenever anything in it does."""

    def add(self, entry: Entry) -> None:
        """Take an entry that has the name as its subject."""
        item = entry.item
        if type(item) is Record:
            self._add_record(entry, item)
        elif type(item) is Move:
            file = self._happen(entry, Proposition(self.name, LOCATED_IN, item.to), absolute=True)
            self._show(file, entry, settles=True)
        elif type(item) is Set:
            proposition = item.proposition
            clashes = self._file(proposition).clashes
            # "It is in the kitchen" need not take it out of the box there; a move does.
            settles = clashes.single_valued and not item.negated and item.predicate != LOCATED_IN
            self._show(self._happen(entry, proposition, settles), entry, settles)
        elif type(item) is Tell:
            file = self._file(item.proposition)
            if item.mind not in file.reported_minds:
                file.reported_minds += (item.mind,)
            self._show(file, entry, settles=False)
        elif type(item) is Review:
            self.reviews.append(entry)
            self.revision += 1

    def share(self, record: Record) -> None:
        """Let a record that has been added hold for the members of its group."""
        file = self.files[record.proposition.slot]
        if record.mind not in file.group_minds:
            file.group_minds += (record.mind,)

    def add_placing(self, entry: Entry) -> None:
        """Take an entry of the setting that changed where this agent or container is."""
        name, item, staging = self.name, entry.item, entry.staging
        left = staging.departures.get(name) if staging else None
        if isinstance(item, Container):
            place = item.place
        else:
            assert staging
            place = staging.arrivals.get(name) or (None if left else staging.holder_place)
        where = place or left
        assert where
        file = self._happen(entry, Proposition(name, LOCATED_IN, where, not place), absolute=True)
        if left:
            file.seen = file.seen or Track()
            file.seen.add(parting_scene(entry, left))

    def add_glimpse(self, entry: Entry) -> None:
        """Take a move into this holder."""
        if scene := main_scene(entry):
            file = self._slot_file((self.name, LOCATED_IN, ""))
            file.glimpsed = file.glimpsed or Track()
            file.glimpsed.add(scene)

    def _add_record(self, entry: Entry, record: Record) -> None:
        proposition, start = record.proposition, entry.instant
        if record.valid_from:
            start = max(start, (record.valid_from.reading, 0))
        until = (record.valid_until.reading, 0) if record.valid_until else FOREVER
        file = self._file(proposition)
        file.state(
            record.mind,
            Ground(proposition, entry, start, Basis.STATED, record.belief, False, until),
        )
        if record.truth is not None:
            fact = proposition if record.truth else proposition.negation()
            ground = Ground(fact, entry, start, Basis.STATED, True, False, until)
            (file if record.truth else self._file(fact)).state(REALITY, ground)

    def _happen(self, entry: Entry, fact: Proposition, absolute: bool) -> SlotFile:
        file = self._file(fact)
        file.state(REALITY, Ground(fact, entry, entry.instant, Basis.HAPPENED, True, absolute))
        return file

    def _show(self, file: SlotFile, entry: Entry, settles: bool) -> None:
        if settles:
            track = file.seen = file.seen or Track()
        else:
            track = file.heard = file.heard or Track()
        for scene in scenes_of(entry):
            track.add(scene)

    def _file(self, proposition: Proposition) -> SlotFile:
        file = self._slot_file(proposition.slot)
        file.claims.add(proposition)
        if proposition.predicate == LOCATED_IN and not proposition.negated:
            self.holders.add(value_text(proposition.object))
        return file

    def _slot_file(self, slot: Slot) -> SlotFile:
        """The file to write to."""
        self.revision += 1
        file = self.files.get(slot)
        if file is None:
            file = self.files[slot] = SlotFile(self.clashes(slot[1]))
        return file
