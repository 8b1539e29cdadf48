"""UR Input: what is said, what is kept back, the proof behind it, and reading it back."""

import io
import json
from random import Random

import pytest
from jsonschema import Draft202012Validator

from tests.command import run
from tom_graph import AccessError, InputError, UnknownNameError, World
from tom_graph.formats.iris import Iris
from tom_graph.formats.rdf.layouts import ur_input_layout
from tom_graph.formats.rdf.lifting import Lifter
from tom_graph.formats.rdf.shapes import ur_input_shapes_text
from tom_graph.formats.validation import file_faults, shacl_faults
from tom_graph.values.resources import ONTOLOGY, SHAPES

WHERE = "Where is the marble?"
DAY = "What is the meeting's day?"
SILENCE = "I have no information for you on that."
SCHEMA = Draft202012Validator(json.loads((SHAPES / "ur-input.schema.json").read_bytes()))


def before_the_move(world=None):
    world = world or World()
    world.enter(["sally", "anne"], "room")
    world.container("box", "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally")
    world.agent("carl")
    return world


def sally_anne(world=None, **options):
    world = before_the_move(world)
    world.move("marble", "box", by="anne", **options)
    return world


def meeting(**options):
    world = World()
    world.agent("carl")
    world.set("meeting", "day", "friday", witnesses=["anne", "bob"], **options)
    return world


def said(world, *arguments, **options):
    response = world.ur_input(*arguments, **options)
    SCHEMA.validate(response)
    return response["EnhancedResponse"]["Text"]


def content(response):
    """All but the ids and the time, which differ from call to call."""
    return {key: value for key, value in response.items() if key not in ("URInputID", "Trace")}


def is_silent(world, user, question, **options):
    """Just as in a world that has nothing to tell."""
    empty = World()
    empty.agent(user), empty.agent(options.get("speaker") or user)
    return content(world.ur_input(user, question, **options)) == content(
        empty.ur_input(user, question, **options)
    )


def test_a_false_belief_is_corrected():
    response = sally_anne().ur_input("sally", WHERE)
    assert response["EnhancedResponse"]["Text"] == (
        "You may think that the marble is in the basket. In fact, the marble is in the box."
    )
    items = response["SemanticBindings"]["ReferencedItems"]
    assert [(i["ItemID"], i["ItemType"], i["Attributes"]["Role"]) for i in items] == [
        ("marble", "thing", "subject"),
        ("box", "container", "value"),
        ("basket", "container", "mistaken"),
        ("sally", "agent", "hearer"),
    ]
    assert all(response["AdaptationDirectives"].values())


def test_a_true_belief_is_confirmed_briefly_and_changes_nothing():
    world = sally_anne()
    response = world.ur_input("anne", WHERE)
    assert response["EnhancedResponse"]["Text"] == "Indeed, the marble is in the box."
    assert not any(response["AdaptationDirectives"].values())
    assert said(world, "carl", WHERE) == "I can tell you that the marble is in the box."


def test_the_scene_changes_only_for_a_user_who_is_elsewhere():
    world = sally_anne()
    world.enter("sally", "room")
    assert world.ur_input("sally", WHERE)["AdaptationDirectives"] == {
        "UpdateFocus": True,
        "ModifyUserState": True,
        "TriggerSceneChange": False,
    }


@pytest.mark.parametrize(
    ("user", "question", "text"),
    [
        ("anne", "Is the marble in the basket?", "No. The marble is in the box."),
        ("anne", "Is the marble in the room?", "Yes. The marble is in the box."),
        ("sally", "Which room is the marble in?", "Indeed, the marble is in the room."),
        (
            "carl",
            "Where does Sally think the marble is?",
            "I can tell you that Sally believes that the marble is in the basket.",
        ),
        (
            "anne",
            "Where was the marble at the beginning?",
            "This is how things stood then. The marble is in the basket.",
        ),
    ],
)
def test_other_kinds_of_question(user, question, text):
    assert said(sally_anne(), user, question) == text


def test_doubt_is_hedged():
    world = World()
    world.agent("carl")
    world.set("meeting", "day", "friday", confidence=0.3)
    assert said(world, "carl", DAY) == "I have no information for you on that."
    fact = {"EntityID": "anne", "TruthValue": "true"}
    claim = {"Subject": "marble", "PredicateClass": "located_in"}
    world.add([fact | {"Proposition": claim | {"Object": name}} for name in ("box", "bag")])
    response = world.ur_input("carl", WHERE)
    text = response["EnhancedResponse"]["Text"]
    assert "not sure" in text and "box" in text and "bag" in text
    assert world.add(response).added == 0


def test_a_speaker_says_what_they_believe_as_firmly_right_or_wrong():
    wrong, right = sally_anne(), before_the_move()
    assert said(wrong, "carl", WHERE, speaker="sally").endswith("the marble is in the basket.")
    assert content(wrong.ur_input("carl", WHERE, speaker="sally")) == content(
        right.ur_input("carl", WHERE, speaker="sally")
    )
    assert said(wrong, "sally", WHERE, speaker="carl") == SILENCE
    wrong.enter("carl", "room")
    wrong.tell("anne", "marble", object="box")
    assert said(wrong, "anne", WHERE, speaker="carl").startswith("I have been told that")


def test_a_da_input_gives_an_intent_and_a_target():
    world = sally_anne()
    world.set("marble", "colour", "red")
    response = world.ur_input("sally", {"DAInputID": "d7", "Intent": "locate", "Target": "marble"})
    assert response["EnhancedResponse"]["Text"] == said(world, "sally", WHERE)
    assert response["Trace"]["DAInputID"] == "d7"
    assert "InferredIntent" not in response["SemanticBindings"]
    nested = {"Intent": {"Intent": {"Action": "fetch"}}, "Target": {"TargetID": "marble"}}
    assert world.ur_input("sally", nested)["SemanticBindings"]["InferredIntent"] == "locate"
    everything = said(world, "carl", intent="ask_fact", target="marble")
    assert "red" in everything and "box" in everything
    assert "box" not in said(world, "carl", target="marble", predicate="colour")


def test_languages_and_registers():
    world = sally_anne()
    for name, text in ("marble", "la biglia"), ("box", "la scatola"), ("basket", "il cestino"):
        world.label(name, text, "it")
    assert said(world, "sally", WHERE, language="it") == (
        "Forse Lei pensa che la biglia sia nel cestino. In realtà la biglia è nella scatola."
    )
    for user, question in ("sally", WHERE), ("anne", WHERE), ("carl", WHERE), ("carl", DAY):
        texts = {
            said(world, user, question, language=language, register=register)
            for language in ("en", "it")
            for register in ("formal", "informal")
        }
        assert len(texts) == 4


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        (("saly", WHERE), {}, "Did you mean 'sally'"),
        (("sally", WHERE), {"speaker": "ann"}, "Did you mean 'anne'"),
        (("sally", "Colourless green ideas?"), {}, "question"),
        (("sally",), {}, "target"),
        (("sally", WHERE), {"target": "marble"}, "either"),
        (("sally", 7), {}, "must be text"),
        (("sally", WHERE), {"language": "xx"}, "no catalogue"),
        (("sally", WHERE), {"register": "rude"}, "formal"),
    ],
)
def test_a_bad_request_is_an_error(arguments, options, words):
    with pytest.raises(InputError, match=words):
        sally_anne().ur_input(*arguments, **options)


class TestWithholding:
    @pytest.mark.parametrize("build", [sally_anne, before_the_move])
    @pytest.mark.parametrize("terms", [{}, {"object": "box"}, {"access": "restricted"}])
    @pytest.mark.parametrize(
        "question",
        [
            WHERE,
            "Is the marble in the basket?",
            "Where does Anne think the marble is?",
            "Does Sally know where the marble is?",
            {"Target": "marble"},
        ],
    )
    def test_a_secret_sounds_like_ignorance_whether_the_user_is_right_or_wrong(
        self, build, terms, question
    ):
        world = build()
        world.directive("must-not-know", "sally", "marble", **terms)
        for asker in world, world.as_reader():
            assert is_silent(asker, "sally", question)
            assert is_silent(asker, "sally", question, speaker="anne")
        assert not is_silent(world, "carl", question)

    def test_containment_gives_no_secret_away(self):
        world = before_the_move()
        world.place("garden")
        world.move("basket", "garden", by="anne")
        world.directive("must-not-know", "sally", "marble", object="garden")
        assert is_silent(world, "sally", "Where is the basket?")
        assert not is_silent(world, "carl", "Where is the basket?")

        world = sally_anne()
        world.directive("must-not-know", "carl", "box", "located_in")
        assert is_silent(world, "carl", "Which room is the marble in?")
        assert is_silent(world, "carl", "Is the marble in the room?")
        assert not world.ur_input("carl", WHERE)["AdaptationDirectives"]["TriggerSceneChange"]

    @pytest.mark.parametrize("access", ["private", "restricted"])
    def test_a_hidden_move_is_not_told_and_nor_is_what_it_made_false(self, access):
        world = sally_anne(access=access)
        for speaker in None, "anne":
            assert is_silent(world, "sally", WHERE, speaker=speaker)
            assert is_silent(world, "carl", "Is the marble in the basket?", speaker=speaker)
            assert content(world.as_reader().ur_input("sally", WHERE, speaker=speaker)) == content(
                before_the_move().ur_input("sally", WHERE, speaker=speaker)
            )
        assert "basket" in said(world, "carl", WHERE, speaker="sally")
        assert ("box" in said(world, "anne", WHERE)) == (access == "private")
        assert "box" not in said(world.as_reader(restricted=True), "anne", WHERE)

    def test_a_reader_says_nothing_out_of_date_to_who_saw_better_or_against_a_directive(self):
        world = sally_anne(access="private")
        world.enter("sally", "room"), world.look("sally", "box")
        assert is_silent(world.as_reader(), "sally", WHERE)
        assert "basket" in said(world.as_reader(), "carl", WHERE)
        world.directive("must-not-deceive")
        assert is_silent(world.as_reader(), "carl", WHERE)

    @pytest.mark.parametrize("secrecy", [{"access": "restricted"}, {"witnesses": ["anne"]}])
    def test_a_hidden_value_does_not_silence_those_that_stand_beside_it(self, secrecy):
        world = before_the_move()
        world.set("anne", "has", "pen")
        world.set("anne", "has", "gift", **secrecy)
        text = said(world, "carl", target="anne", predicate="has")
        assert text == "I can tell you that Anne has the pen."

    def test_facts_loaded_from_a_graph_are_no_secret(self):
        world = World()
        world.agent("carl")
        world.add("<urn:tom-graph:name/meeting> <urn:tom-graph:predicate/day> 'friday' .", mind=())
        assert "friday" in said(world, "carl", DAY)

    def test_what_reached_a_named_audience_is_not_repeated_to_an_outsider(self):
        world = meeting()
        assert "friday" in said(world, "bob", DAY)
        assert is_silent(world, "carl", DAY)
        assert is_silent(world, "carl", DAY, speaker="anne")
        assert is_silent(world, "carl", "What does Bob think the meeting's day is?")
        assert is_silent(world, "carl", "What is the MEETING's day?")
        assert is_silent(world, "carl", "What is the meting's day?")
        assert "friday" in said(meeting(access="public"), "carl", DAY)
        world.directive("must-know", "carl", "meeting")
        assert "friday" in said(world, "carl", DAY)

    def test_nor_is_the_belief_that_it_replaced_confirmed(self):
        world = sally_anne(witnesses=["anne"])
        assert is_silent(world, "sally", WHERE)
        world.enter("sally", "room"), world.look("sally", "box")
        assert said(world, "sally", WHERE) == "Indeed, the marble is in the box."

    def test_a_guess_is_not_confirmed_but_a_witness_is(self):
        world = meeting()
        world.tell("dora", "meeting", "day", "friday", to="carl")
        assert is_silent(world, "carl", DAY)
        world.tell("anne", "meeting", "day", "friday", to="carl")
        assert said(world, "carl", DAY).startswith("Indeed")

    def test_a_response_that_was_read_back_is_no_way_round(self):
        world = meeting()
        world.directive("must-know", "dora", "meeting"), world.agent("dora")
        world.add(world.ur_input("dora", DAY))
        assert world.mind("dora").about("meeting").value == "friday"
        assert is_silent(world, "carl", "What does Dora think the meeting's day is?")

        world = sally_anne(access="private")
        world.add(world.ur_input("anne", WHERE))
        assert world.as_reader().mind("anne").about("marble").value == "basket"

    def test_a_secret_watcher_is_not_given_away(self):
        world = sally_anne(secretly=["sally"])
        assert is_silent(world, "anne", "Where does Sally think the marble is?")

    def test_no_response_breaks_a_directive_of_another_kind(self):
        world = before_the_move()
        world.enter("carl", "room"), world.look("carl", "basket"), world.leave("carl")
        world.move("marble", "box", by="anne")
        assert "box" in said(world, "sally", WHERE)
        world.directive("must-agree", ["sally", "carl"], "marble")
        assert is_silent(world, "sally", WHERE)

    def test_a_confined_reader_gets_neither_a_response_nor_its_proof(self):
        world = sally_anne()
        fragment = world.ur_input("sally", WHERE)["Trace"]["BKFragmentID"]
        with pytest.raises(AccessError):
            world.as_reader("sally").ur_input("sally", WHERE)
        with pytest.raises(AccessError):
            world.as_reader("sally").why(fragment)

    @pytest.mark.parametrize("seed", range(25))
    def test_on_random_worlds_a_response_is_that_without_the_secrets_or_silence(self, seed):
        random, whole, bare = Random(seed), World(), World()
        for world in whole, bare:
            world.enter(["anne", "bob", "carl"], "room")
        questions = [DAY, "What does Bob think the meeting's day is?"]
        for number in range(8):
            claim = {"subject": "meeting", "predicate": "day", "object": f"day{number}"}
            event = random.choice(
                [{"event": "set", "by": "anne"}, {"event": "tell", "speaker": "anne"}]
            )
            secrecy = random.choice([{}, {}, {"access": "restricted"}, {"witnesses": ["bob"]}])
            whole.add(event | claim | secrecy)
            bare.add([] if secrecy else event | claim)
            for question in questions:
                for speaker in None, "bob":
                    got, plain = (
                        w.ur_input("carl", question, speaker=speaker) for w in (whole, bare)
                    )
                    is_same = content(got) == content(plain)
                    assert is_same or (
                        got["EnhancedResponse"]["Text"] == SILENCE
                        and whole.position > bare.position
                    )
                    assert is_same or secrecy or event["event"] != "set"


class TestProof:
    def test_the_fragment_id_leads_to_it_after_the_store_is_reopened_and_added_to(self, tmp_path):
        with World(tmp_path / "w.tom") as world:
            view = before_the_move(world.scenario("one"))
            move = view.move("marble", "box", by="anne")
            position = world.position
            fragment = view.ur_input("sally", WHERE)["Trace"]["BKFragmentID"]
            assert world.position == position
            view.move("marble", "bag", by="anne")
        with World(tmp_path / "w.tom") as world:
            proof = world.why(fragment)
            assert move in proof.evidence
            assert "box" in str(proof) and "bag" not in str(proof)
        assert "box" in run("why", tmp_path / "w.tom", fragment).stdout

    def test_it_is_of_what_was_said_and_of_what_its_reader_may_see(self):
        world = sally_anne(access="private")
        fragments = {
            u: world.ur_input(u, target="marble")["Trace"]["BKFragmentID"]
            for u in ("sally", "anne")
        }
        assert "box" not in str(world.as_reader().why(fragments["sally"]))
        assert "box" in str(world.why(fragments["anne"]))
        assert "box" not in str(world.as_reader().why(fragments["anne"]))

    def test_the_owner_sees_what_was_withheld_and_the_id_holds_only_the_request(self):
        world = meeting()
        fragment = world.ur_input("carl", DAY)["Trace"]["BKFragmentID"]
        assert "friday" in str(world.why(fragment))
        user, scenario, _, *request = json.loads(bytes.fromhex(fragment.partition("-")[2]))
        assert [user, scenario, *filter(None, request)] == ["carl", "", DAY]
        with pytest.raises(UnknownNameError, match="damaged"):
            world.why(fragment[:-3])


class TestReadingBack:
    @pytest.mark.parametrize("speaker", [None, "anne"])
    def test_the_user_has_been_told(self, speaker):
        world = World()
        view = sally_anne(world.scenario("one", "m1"))
        response = json.loads(json.dumps(view.ur_input("sally", WHERE, speaker=speaker)))
        assert [world.add(response).added for _ in range(2)] == [1, 0]
        answer = view.mind("sally").about("marble")
        assert (answer.value, answer.status) == ("box", "known")
        assert view.mind("anne", "sally").about("marble").value == ("box" if speaker else "basket")
        assert view.agents() == ["anne", "carl", "sally"]
        assert said(view, "sally", WHERE).startswith("Indeed")
        assert world.lies() == []

    def test_a_report_of_another_mind_and_a_silence(self):
        world = sally_anne()
        world.add(world.ur_input("carl", "Where does Sally think the marble is?"))
        assert world.mind("carl", "sally").about("marble").value == "basket"
        assert world.mind("carl").about("marble").value is None
        assert world.add(world.ur_input("carl", DAY)).added == 0

    def test_that_of_another_producer_needs_its_user(self):
        world = sally_anne()
        foreign = world.ur_input("anne", WHERE) | {"SemanticBindings": {}}
        with pytest.raises(InputError, match="holder="):
            world.add(foreign)
        world.add_mpai(foreign, "carl")
        assert world.mind("carl").believes(foreign["EnhancedResponse"]["Text"])


class TestSchemaAndShape:
    @pytest.mark.parametrize(
        "change",
        [
            {"Header": "PGM-URI-1"},
            {"URInputID": " "},
            {"EnhancedResponse": {}},
            {"AdaptationDirectives": {"UpdateFocus": "marble"}},
            {"SemanticBindings": {"ReferencedItems": [{"ItemID": "marble"}]}},
            {"Trace": {"DAInputID": "d", "Timestamp": "2026-01-01T00:00:00Z"}},
            {"Trace": {"DAInputID": "d", "BKFragmentID": "f", "Timestamp": "noon"}},
            {"Mood": "good"},
        ],
    )
    def test_both_refuse_the_same_faults(self, change):
        good = sally_anne().ur_input("sally", WHERE)
        bad = good | change
        assert not SCHEMA.is_valid(bad)
        assert list(shacl_faults([("", bad)])) and not list(shacl_faults([("", good)]))
        assert list(file_faults(io.BytesIO(json.dumps(bad).encode()), "ur.json"))
        with pytest.raises(InputError):
            sally_anne().add(bad)

    def test_in_rdf_it_is_validated_and_read(self):
        world, lifter = sally_anne(), Lifter(Iris(), "")
        lifter.node(ur_input_layout(), world.ur_input("sally", WHERE), "urn:x:response", [])
        quads = lifter.take()
        assert list(file_faults(io.BytesIO(quads), "ur.nq")) == []
        broken = b"".join(line for line in quads.splitlines(True) if b"bkFragmentId" not in line)
        assert "bkFragmentId" in str(*file_faults(io.BytesIO(broken), "ur.nq"))
        world.add(io.BytesIO(quads), format="nquads")
        assert world.mind("sally").about("marble").value == "box"

    def test_the_shape_and_the_vocabulary_have_not_drifted(self):
        assert (SHAPES / "ur-input.shacl.ttl").read_text("utf-8") == ur_input_shapes_text()
        vocabulary = (ONTOLOGY / "tom.ttl").read_text("utf-8")
        for layout in ur_input_layout().reachable():
            for term in layout.type, *layout.by_property:
                assert "prov#" in term or f"\ntom:{term.partition('#')[2]} a " in vocabulary


def test_responses_follow_additions_rollbacks_and_views():
    world = before_the_move()
    position = world.position
    assert "basket" in said(world, "carl", WHERE)
    with pytest.raises(KeyError), world.batch():
        world.move("marble", "bag", by="anne")
        assert "bag" in said(world, "carl", WHERE)
        raise KeyError
    move = world.move("marble", "box", by="anne")
    assert "box" in said(world, "carl", WHERE)
    assert "basket" in said(world.as_of(position), "carl", WHERE)
    supposed = world.what_if({"event": "move", "what": "marble", "to": "tin", "by": "anne"})
    assert "tin" in said(supposed, "carl", WHERE)
    world.retract(move)
    assert "basket" in said(world, "carl", WHERE)


def test_the_command(tmp_path):
    store, file = tmp_path / "w.tom", tmp_path / "ur.json"
    sally_anne(World(store)).close()
    assert (
        "Actually, the marble is in the box."
        in run("respond", store, "sally", WHERE, "--informal").stdout
    )
    file.write_text(run("respond", store, "sally", "--target", "marble", "--json").stdout)
    assert run("validate", file).returncode == 0
    assert "Added 1 item" in run("add", store, file).stdout
    with World(store) as world:
        assert world.mind("sally").about("marble").value == "box"
