"""What holds of every world, tried on seeded random ones."""

import time
from contextlib import suppress
from random import Random

import pytest

from tests.random_worlds import (
    AGENTS,
    OPENING,
    SLOTS,
    all_answers,
    chains,
    event,
    grow,
    message,
    random_world,
    record,
)
from tom_graph import ImpossibleEventError, InputError, Reader, World
from tom_graph.minds import facts, messages, movements, shelf, timeline
from tom_graph.reasoning import reasoner

SEEDS = [*range(24), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(24, 400))]
FEWER_SEEDS = SEEDS[:12] + SEEDS[24:150]
MIXES = [
    {"records": 0},
    {"records": 0.4},
    {"records": 0.5, "dated": True},
    {"records": 1, "dated": True},
]


def known_names(world):
    return list(world._scope.reasoner().scenario.subjects())


def channel_item(rng, world):
    """People join and leave #pair, and its messages are missed, read, deleted and retracted."""
    agent, own, earlier = rng.choice(AGENTS), f"c{world.position}", f"c{rng.randrange(60)}"
    said = message(rng) | {"to": "#pair", "unread": [agent], "access": "private"}
    others = [
        {"declare": "group", "name": "#pair", "members": rng.sample(AGENTS, 2)},
        {"event": "unsay", "message": earlier},
        {"retract": earlier},
    ]
    reading = {"event": "read", "by": agent, "group": "#pair"}
    return rng.choice([said, said, reading, rng.choice(others)]) | {"id": own}


def mix(seed):
    return MIXES[seed % len(MIXES)]


@pytest.mark.parametrize("seed", SEEDS)
def test_questions_along_the_way_change_no_answer(seed):
    rng, asked, fresh = Random(seed), World(), World()
    for item in grow(asked, rng, 40, **mix(seed)):
        fresh.add(item)
        for _ in range(6):
            chain, at = rng.choice([(), *chains(3)]), rng.choice([None, None, rng.randrange(25)])
            asked.mind(*chain).about(*rng.choice(SLOTS), at=at)
    cold = fresh.as_of(fresh.position)
    for at in None, 7:
        assert all_answers(asked, at=at) == all_answers(cold, at=at)
    assert asked.records() == fresh.records()
    assert asked.conflicts() == fresh.conflicts()


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_as_of_gives_what_was_answered_then(seed):
    world, then = World(), {}
    for step, _ in enumerate(grow(world, Random(seed), 30, **mix(seed))):
        if step % 8 == 0:
            then[world.position] = all_answers(world), world.mind().beliefs()
    views = {position: world.as_of(position) for position in reversed(then)}
    assert {at: (all_answers(view), view.mind().beliefs()) for at, view in views.items()} == then


@pytest.mark.parametrize("reader", [None, "ann"])
@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_a_replay_gives_the_same_forwards_as_backwards(seed, reader):
    def observed(view):
        view = view.as_reader(reader) if reader else view
        graph = sorted(map(repr, view.query("SELECT * { GRAPH mind:ann { ?s tom:locatedIn ?o } }")))
        return view.mind("ann").beliefs(), view.conflicts(), graph

    world = random_world(Random(seed), 30, **mix(seed))
    positions = range(world.position - 20, world.position + 1, 2)
    backwards = [observed(world.as_of(position)) for position in reversed(positions)]
    world.reindex()  # It drops every view.
    assert [observed(world.as_of(position)) for position in positions] == backwards[::-1]


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_what_if_gives_what_adding_would(seed):
    real, base = World(), World()
    items = list(grow(real, Random(seed), 30, **mix(seed)))
    for item in items[:20]:
        base.add(item)
    before, supposed = all_answers(base), base
    for item in items[20:]:
        supposed = supposed.what_if(item)
        supposed.mind("ann").about("key")
    assert all_answers(supposed) == all_answers(real)
    assert supposed.records() == real.records()
    assert all_answers(base) == before
    untouched = base.what_if([])
    untouched.mind("ann")
    for item in items[20:]:
        base.add(item)
    assert all_answers(untouched) == before


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_a_what_if_that_borrows_timelines_goes_its_own_way(seed, monkeypatch):
    def observed(world):
        answers = all_answers(world)
        heard = [world.mind(agent).claims(*slot) for agent in AGENTS for slot in SLOTS]
        return answers, [str(answer.why) for answer in answers.values()], repr(heard)

    monkeypatch.setattr(timeline, "_MANY_GROUNDS", 0)
    real, base, rng = World(), World(), Random(seed)
    items = list(grow(World(), rng, 44, **mix(seed)))
    for item in items[:40]:
        base.add(item), real.add(item)
    real.add(items[40:])
    before, supposed = observed(base), base.what_if(items[40:])
    all_answers(supposed)
    assert observed(base) == before
    for _ in range(15):
        with suppress(ImpossibleEventError):
            base.add(event(rng))
        all_answers(base, 1)
    assert observed(supposed) == observed(real)


@pytest.mark.parametrize("reader", [None, "ann"])
@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_a_chronicle_that_is_added_to_is_that_of_a_new_view(seed, reader):
    world, rng = World(), Random(seed)
    for _ in grow(world, rng, 40, **mix(seed)):
        with suppress(InputError):
            world.add(channel_item(rng, world))
        views = world, world.as_of(world.position).what_if()
        running, new = ((v.as_reader(reader) if reader else v).chronicle(around=99) for v in views)
        assert running == new


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_reading_a_channel_from_where_one_left_off_misses_nothing(seed, monkeypatch):
    def play():
        world, rng = World(), Random(seed)
        world.add(OPENING)
        for _ in range(60):
            with suppress(InputError):
                world.add(channel_item(rng, world))
        return world.position, [repr(world.mind(agent).claims("key")) for agent in AGENTS]

    quickly = play()
    monkeypatch.setattr(messages, "_last_reading", lambda *_: 0)
    assert quickly == play()


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_false_beliefs_are_the_current_conflicts_of_that_kind(seed):
    world = World()
    for number, _ in enumerate(grow(world, Random(seed), 60, **mix(seed))):
        if number % 6 == 0:
            current = {each.id: each for each in world.conflicts("false-belief") if each.current}
            assert {each.id: each for each in world.false_beliefs()} == current


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_dated_records_may_arrive_in_any_order(seed):
    rng = Random(seed)
    records = [record(rng, dated=True) | {"KnowledgeID": f"k{n}"} for n in range(60)]
    outcomes = []
    for _ in range(2):
        rng.shuffle(records)
        world = World()
        for item in records:
            world.add(item)
        answers = all_answers(world).items()
        outcomes.append(
            (
                {key: (set(a.values), a.status, a.mistaken, a.confidence) for key, a in answers},
                {
                    r["KnowledgeID"]: (r["EpistemicStatus"], r["TruthValue"])
                    for r in world.records()
                },
                sorted((c.id, c.status) for c in world.conflicts() if c.current),
            )
        )
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_an_export_gives_the_same_answers_at_any_time_and_depth(seed, tmp_path):
    world, copy = random_world(Random(seed), 25, **mix(seed)), World()
    world.export(tmp_path / "world.nq", depth=1)
    copy.add(tmp_path / "world.nq")
    for at in None, 5:
        assert all_answers(copy, 3, at=at) == all_answers(world, 3, at=at)
    assert world.add(tmp_path / "world.nq").added == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_bulk_output_agrees_with_point_questions(seed):
    world = random_world(Random(seed), 40, **mix(seed))
    held, wrong, of_periods = {}, set(), set()
    for derivation in world.derivations(depth=2):
        for finding in derivation.findings:
            if finding.belief and not finding.ended and not finding.proposition.negated:
                key = finding.mind, finding.proposition.slot[:2]
                held.setdefault(key, set()).add(finding.proposition.object)
            if finding.entry and finding.entry.item.valid_until:
                of_periods.add((finding.mind, finding.proposition.slot[:2]))
        ended = {finding.accepted.id for finding in derivation.findings if finding.ended}
        for conflict in derivation.conflicts:
            is_of_now = conflict.current and not ended.intersection(conflict.camps[0].records)
            if is_of_now and conflict.kind in ("false-belief", "misattribution"):
                wrong.add((conflict.minds[0], (conflict.subject, conflict.predicate)))
    for key, answer in all_answers(world).items():
        if key[0]:
            assert set(answer.values) <= held.get(key, set())
            assert bool(answer.values) == (key in held)
            # A claim about a period stays in conflict with any part of it; an answer is of now.
            assert answer.mistaken == (key in wrong) or (key in of_periods and key in wrong)


@pytest.mark.parametrize("seed", SEEDS)
def test_common_belief_agrees_with_trying_every_chain(seed):
    rng, world = Random(seed), World()
    for _ in grow(world, rng, 25, records=0.05):
        group = rng.sample(AGENTS, rng.randint(2, 3))
        subject, predicate = rng.choice(SLOTS)
        for value in world.mind(group[0]).about(subject, predicate).values:
            doubters = (
                chain
                for chain in chains(6, group)
                if not world.mind(*chain).believes(subject, predicate, value)
            )
            found, expected = (
                world.common_belief(group, subject, predicate, value),
                next(doubters, ()),
            )
            assert len(found.fails_at or ()) == len(expected)
            if not found:
                assert not world.mind(*found.fails_at).believes(subject, predicate, value)


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_a_setting_that_is_read_name_by_name_gives_the_same_answers(seed, tmp_path, monkeypatch):
    rng, whole = Random(seed), World()
    for number, _ in enumerate(grow(whole, rng, 60, records=0.1)):
        if number == 30 and seed % 3 == 0:
            whole.enter(["ann", "dee"], "cellar", access=rng.choice(["public", "restricted"]))
            whole.alias("cy", "dee")
    whole.backup(tmp_path / "copy.tom")
    more = [{"event": "enter", "who": rng.choice(AGENTS), "place": "yard"}]
    more.append({"event": "move", "what": "hat", "to": "jar"})

    def observed(world):
        views = world, world.as_of(40), world.what_if(more), world.as_reader(Reader())
        found = [all_answers(view) for view in views]
        own = world.as_reader("ann").mind("ann").beliefs()
        world.add(more)
        return found, own, all_answers(world), world.false_beliefs()

    expected = observed(whole)
    monkeypatch.setattr(movements, "_READ_AT_ONCE", 0)
    with World(tmp_path / "copy.tom") as lazy:
        assert observed(lazy) == expected


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_a_history_that_is_left_in_the_journal_gives_the_same_answers(seed, monkeypatch):
    items = list(grow(World(), Random(seed), 90, records=0.1 * (seed % 2)))

    def observed():
        world, found = World(), []
        for number, item in enumerate(items):
            world.add(item)
            if number % 15 == 14:
                found += all_answers(world), all_answers(world.what_if(items[number + 1 :][:2]))
        proofs = [str(answer.why) for answer in all_answers(world).values()]
        return found, proofs, all_answers(world, at=5), world.conflicts(), world.records()

    monkeypatch.setattr(facts, "_FEW", len(items))
    expected = observed()
    monkeypatch.setattr(facts, "_FEW", 0)
    monkeypatch.setattr(shelf, "KEPT_WHOLE", 0)
    monkeypatch.setattr(shelf, "MOST_AT_HAND", 0)
    monkeypatch.setattr(reasoner, "_ENTRIES_BETWEEN_SWEEPS", 7)
    monkeypatch.setattr(reasoner, "_WORK_SPARED", 0)
    assert observed() == expected


@pytest.mark.parametrize("seed", FEWER_SEEDS)
def test_retentions_that_run_out_in_a_running_world_leave_what_reopening_gives(
    seed, tmp_path, monkeypatch
):
    rng, clock = Random(seed), [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    with World(path := tmp_path / "running.tom") as world:
        world.add(OPENING)
        for step in range(50):
            item = rng.choice([event, event, message, lambda rng: record(rng, False)])(rng)
            limit = {"retention": f"PT{rng.randint(1, 9)}S"} if rng.random() < 0.4 else {}
            with suppress(ImpossibleEventError):
                [id] = world.add(item | (limit if "event" in item else {"Governance": limit})).ids
                all_answers(world, 1)
                if rng.random() < 0.1:
                    world.retract(id)
            world.set(f"note{step // 3}", "is", "kept", witnesses=[], retention="PT2S")
            clock[0] += 1
            running, listed, told = all_answers(world), known_names(world), world.chronicle()
            if step % 5 == 4:
                with World(path) as reopened:
                    assert running == all_answers(reopened)
                    assert listed == known_names(reopened)
                    assert told == reopened.chronicle()
                    assert world.false_beliefs() == reopened.false_beliefs()
