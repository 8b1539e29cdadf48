"""Stores of every format go on opening, with the same answers."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import get_args

import pytest

from tests.command import run
from tests.samples.make import HERE
from tom_graph import World
from tom_graph.journal.entries import AnyItem
from tom_graph.journal.schema import FORMAT_VERSION
from tom_graph.values.items import kind_of


def opened(version, folder):
    return World(shutil.copy(HERE / f"format-{version}.tom", folder), create=False)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_sample_store_gives_its_answers(version, tmp_path):
    with opened(version, tmp_path) as world:
        head, office = world.head, world.scenario("office")
        assert world.mind("anne", "sally").about("marble").value == "basket"
        assert world.false_beliefs()[0].notes == ("anne: Tell her.",)
        assert office.agents() == ["bob", "cy", "zoë"]
        assert office.mind("bob").about("hat").value == "drawer"
        assert [
            answer.subject
            for answer in office.mind("cy").beliefs()
            if answer.subject in ("hat", "coat", "pen")
        ] == ["pen"]
        assert "Animal" in str(world.scenario("zoo").mind("bob").beliefs())
        world.enter("sally", "room")
        assert world.verify(head)


def test_the_current_sample_holds_every_kind_of_item(tmp_path):
    with opened(FORMAT_VERSION, tmp_path) as world:
        kinds = {item.kind for item in world.changes().items}
        assert world.scenario("toss").mind("cy").about("coin").value == "heads"
    assert kinds == set(map(kind_of, get_args(AnyItem)))


def test_an_older_store_keeps_its_format_until_something_is_added(tmp_path):
    def version():
        with closing(sqlite3.connect(tmp_path / "format-1.tom")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    with opened(1, tmp_path) as world:
        world.records()
        with pytest.raises(KeyError), world.batch():
            world.enter("sally", "room")
            world.records()
            raise KeyError
        assert version() == 1
        world.enter("sally", "room")
        assert version() == FORMAT_VERSION


@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_terms_that_format_1_ignored_take_effect(mode, tmp_path):
    """0.1.0 wrote this sample: each record's id tells its consent or its retention."""
    store = Path(shutil.copy(HERE / "format-1-loose-terms.tom", tmp_path))
    store.chmod(mode)
    with World(store) as world:
        assert world.agents() == ["cy", "di", "ed"] and world.verify()
        assert [each["KnowledgeID"] for each in world.records()] == ["long", "form", "vague"]
        assert world.as_reader().agents() == ["cy", "ed"]
        assert list(map(str, world.unenforced())) == [
            "The consent 'see form 12' of form is not understood, so only the owner is served.",
            "The retention 'until the audit' of vague is not enforced, as it names no duration or"
            " date.",
        ]
        assert "of vague is not enforced" in run("reason", store).stdout
        if mode == 0o644:
            assert sorted(world.forget(expired=True).erased) == ["brief", "revoked"]
            assert world.forget(entity="Zelda").remaining == [] and world.verify()
