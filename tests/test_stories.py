"""Stories, through `add_story` and `ask`."""

from pathlib import Path

import pytest

from tom_graph import World
from tom_graph.language.stories.forms import EXPLORETOM, SENTENCES
from tom_graph.language.stories.patterns import match
from tom_graph.language.stories.questions import QUESTIONS, read_question
from tom_graph.language.stories.words import words_of
from tom_graph.values.errors import InputError, LimitError, TomGraphError, UnknownNameError

ROOT = Path(__file__).parents[1]
OPENING = "Sally and Anne entered the room. Sally put the marble in the basket. "
CLASSIC = OPENING + "Sally left the room. Anne moved the marble to the box. "
LINES = [sentence.strip() + "." for sentence in CLASSIC.split(".")[:-1]]


def told(story, conventions=None):
    world = World()
    world.add_story(story, conventions=conventions)
    return world


def where(world, *mind, thing="marble"):
    return world.mind(*mind).about(thing).value


@pytest.mark.parametrize(
    "story",
    [
        CLASSIC,
        CLASSIC.rstrip(". "),
        "\ufeff" + "\r\n".join(LINES) + "\r\n\r\n",
        "\r".join(line[:-1] for line in LINES),
        "# The Sally-Anne test\n\n" + "\n".join(f"{n} {line}" for n, line in enumerate(LINES, 1)),
        " ".join(f"{n}. {line}" for n, line in enumerate(LINES, 1)),
        "\n".join(f"- {line[:-1]}" for line in LINES),
        CLASSIC.replace(" the ", "\nthe ").replace(" and ", " and\n"),
        CLASSIC.replace(". ", ".").replace(" in ", "\u00a0 in\t"),
        (ROOT / "examples/sally-anne.txt").read_text(),
        "Sally has a basket. Anne has a box. Sally has a marble. She puts the marble into her "
        "basket. Sally goes out for a walk. Anne takes the marble out of the basket and puts it "
        "into the box. Now Sally comes back.",
        "Sally places her marble in the basket and leaves the room. While Sally is away, Anne "
        "moves the marble from the basket to the box. Sally returns.",
        "Sally is in the kitchen. Anne is in the kitchen. The marble is in the basket. Sally went "
        "to the garden. Then Anne hid Sally\u2019s hat in the bin, and she moved the marble to the "
        "box.",
        "This is Sally. This is Anne. Sally and Anne are in a room. There is a basket and a box. "
        "Sally puts her marble in her basket. After Sally leaves, Anne moves it to the box.",
        "There is a basket and a box in the room. Sally & Anne walk into the room. Sally puts a "
        "marble inside the basket, then exits. Anne transfers it to the box!",
    ],
)
def test_ways_to_tell_sally_anne(story):
    world = told(story)
    minds = [(), ["Sally"], ["Anne"], ["Anne", "Sally"], ["Sally", "Anne"]]
    assert [where(world, *mind) for mind in minds] == ["box", "basket", "box", "basket", "basket"]


@pytest.mark.parametrize(
    ("agent", "thing", "holder"),
    [
        ("Mary Jane", "small, antique music box", "back drawer of the desk"),
        ("Dr. O'Neill", "first-aid kit", "artist's bag"),
        ("Ludwig van Beethoven", "score", "Box A"),
        ("Will", "watch", "left pocket"),
        ("李雷", "弹珠", "篮子"),
        ("प्रिया", "шарик", "سلة"),
        ("A", "report.pdf", "TV_cabinet"),
    ],
)
def test_names(agent, thing, holder):
    world = told(f"{agent} entered the room. {agent} moved the {thing} to the {holder}.")
    assert where(world, agent, thing=thing) == holder
    assert world.ask(f"Where does {agent} think the {thing} is?").value == holder


def test_a_name_in_quotes_may_hold_anything():
    world = told('"He" entered the "room with a view". "He" put the "salt and pepper" in the box.')
    assert world.ask('Which room is the "salt and pepper" in?').value == "room with a view"


@pytest.mark.parametrize(
    ("story", "question", "answer"),
    [
        (CLASSIC + "Sally secretly watched this.", "Where will Sally look for the marble?", "box"),
        (
            CLASSIC + "While this action was happening, Sally and Bob witnessed this action in "
            "secret.",
            "Where does Bob believe that Sally believes the marble is?",
            None,
        ),
        *(
            (OPENING + event, "Where does Sally think the marble is?", "basket")
            for event in [
                "Anne moved the marble to the box. Sally didn't notice.",
                "While Sally was distracted, Anne moved the marble to the box.",
                "Anne moved the marble to the box while Sally was not looking.",
                "Anne secretly moved the marble to the box.",
                "Anne moved the marble to the box. Nobody saw this.",
            ]
        ),
        (CLASSIC + "Sally came back and looked in the box.", "Where will Sally look for the "
         "marble?", "box"),
        (CLASSIC + "Sally came back and opened the box.", "Does Sally know where the marble is?",
         "yes"),
        ("The box is made of glass. " + CLASSIC + "Sally returned.", "Where will Sally look for "
         "the marble?", "box"),
        (CLASSIC + "Anne put the marble on the table. Sally returned.", "Where will Sally look "
         "for the marble?", "table"),
        (CLASSIC + "Anne told Sally the marble is in the bin.", "Where will Sally look for the "
         "marble?", "bin"),
        (CLASSIC + "Sally does not trust Anne. Anne lied to Sally that the marble is in the bin.",
         "Where will Sally look for the marble?", "basket"),
        (CLASSIC + "Bob entered the room. Anne said that the marble is in the box.",
         "Where does Bob think the marble is?", "box"),
        (CLASSIC + "Anne told Bob that Sally thinks the marble is in the basket.",
         "Where does Bob think Sally thinks the marble is?", "basket"),
        (CLASSIC + "Anne told Sally that the marble is not in the basket.",
         "Does Sally think the marble is in the basket?", "no"),
        (CLASSIC + "Anne picked up the marble and went to the garden.",
         "In which room is the marble?", "garden"),
        (CLASSIC + "Anne carried the box to the shed.", "Which room is the marble in?", "shed"),
        (OPENING + "Sally gave Anne the marble.", "Where is the marble?", "Anne"),
        (OPENING + "Anne took the marble and put it down.", "Where is the marble?", "room"),
        (OPENING + "The door is open. Sally left. Anne closed the door.",
         "Does Sally think the door is open?", "yes"),
        ("The team consists of Bob and Carl. Anne told the team that the meeting's day is Monday. "
         "Anne changed the day of the meeting to Friday. Only Bob saw this.",
         "What does Carl think the meeting's day is?", "Monday"),
        ("Guilty and innocent are opposites. Anne told Bob that Carl is guilty. Dan told Bob that "
         "Carl is now innocent.", "What does Bob think about Carl?", "innocent"),
        ("Hobby can have many values. Bob's hobby is chess. Bob's hobby is golf.",
         "Is Bob's hobby chess?", "yes"),
        (CLASSIC + "Anne told privately to Bob about the plans for the party.",
         "Does Bob know about plans for the party? Answer yes or no.", "yes"),
        (CLASSIC + "Anne talked to Bob about the budget.",
         "What does Anne think about Sally's belief on budget? (knows about it / does not know "
         "about it)", "does not know about it"),
        (CLASSIC, "where does sally think the Marble is", "basket"),
        (CLASSIC, "In which room will Sally search for the marble?", "room"),
        (CLASSIC + "Anne told Bob that the marble is in the box. Anne told Bob that the marble is "
         "in the room.", "In which room does Bob think the marble is?", "room"),
        (CLASSIC, "Where was the marble at the beginning?", "basket"),
        (CLASSIC, "Where was the marble before Anne moved the marble to the box?", "basket"),
        (CLASSIC, "Where did Anne think the marble was after Sally left?", "basket"),
        (CLASSIC, "Is the marble in the room?", "yes"),
        (CLASSIC, "Does Sally know that the marble is in the basket?", "no"),
        (CLASSIC, "Does Sally know where the marble is?", "no"),
        (CLASSIC, "Does Anne know that the marble is in the box?", "yes"),
        (CLASSIC, "Does Sally think Anne knows where the marble is?", "yes"),
        (CLASSIC, "Does Anne think Sally knows where the marble is?", "no"),
        (CLASSIC, "Where does Sally think the unicorn is?", None),
        (CLASSIC, "Where does Anne think" + " Sally thinks Anne thinks" * 200 + " the marble is?",
         "basket"),
    ],
    ids=lambda value: str(value)[-40:],
)  # fmt: skip
def test_what_a_story_leads_to(story, question, answer):
    assert told(story).ask(question).value == answer


@pytest.mark.parametrize(
    "sentence",
    [
        "Sally danced.",
        "Sally almost left the room.",
        "Sally quickly left the room.",
        "Sally did not leave the room.",
        "Nobody left the room.",
        "Sally wanted to leave the room.",
        "Sally entered the hall and danced.",
        "Sally entered the hall, smiling.",
        "Sally entered the hall singing.",
        "Sally entered the hall with Anne.",
        "Sally entered the hall Anne left",
        "Sally entered the hall\nAnne sang.",
        "Chapter Two\nSally left the room.",
        "Anne moved the marble to the box yesterday.",
        "Anne moved the marble to the box or the bin.",
        "Anne moved the marble to the box because Sally left.",
        "The marble is probably in the box.",
        "The marble is under the bed.",
        "Sally was distracted.",
        "Anne said that the marble is in the box and the key is in the bin.",
        "Anne told Sally that the key is in the bin. She left.",
        "Anne took the marble out of the box.",
        "The bin is a container. Sally did not notice.",
        "Sally thinks the marble is in the box and the key is in the bin.",
        "Anne thinks Sally is in the garden and has the marble.",
        "Anne thinks she is in the garden.",
        "Anne thinks Sally thinks the marble is in her bag.",
        "Anne thinks Sally is happy. She left.",
        "Sally does not think the marble is in the box.",
        "Sally thinks Anne left the room.",
        "Sally thinks the marble is in the box. Anne did not notice.",
        "Everyone left the garden.",
        "Everyone entered the room.",
        "Bob entered the hall. Everyone left.",
        "Everyone but Sally left the room.",
        "Everyone else left the room.",
        "Everyone left the room. She entered the hall.",
        'Anne said, "Sally, the marble is in the box."',
        'Anne said to Sally, "The marble is in the box?"',
        'Anne said to Sally, "The marble is in my bag."',
        'Anne said to Sally, "The marble is in her bag."',
        'Anne said to Sally, "I am in the garden."',
        'Anne said, "She is in the garden."',
        'Anne said, "The key is in the box. The pen is in the bin."',
        'Anne said, "Put the marble in the box."',
        'Anne said, "..."',
        'Anne said, "',
        '"The marble is in the box."',
        "Anne put the marble behind the bed.",
        "Everyone thinks the marble is in the box.",
        "Where is the marble?",
    ],
)
def test_a_sentence_is_refused_rather_than_misread(sentence):
    world = World()
    with pytest.raises(InputError, match=r"line [23]\b"):
        world.add_story(f"{OPENING}\n{sentence}")
    assert where(world) is None


def test_an_unreadable_sentence_names_its_file_line_and_nearest_form(tmp_path):
    path = tmp_path / "story.txt"
    path.write_text("Sally entered the room.\n\nSally mvoed the marble to the box.\n")
    with pytest.raises(InputError, match=r"story\.txt, line 3.*mvoed.*Anne moved the marble to"):
        World().add(path)


@pytest.mark.parametrize(
    ("question", "error", "message"),
    [
        ("Where does Saly think the marble is?", UnknownNameError, "Sally"),
        ("Where is the marbel?", UnknownNameError, "Did you mean 'marble'"),
        ("Where is the marble in Sally's opinion?", InputError, "nearest form"),
        ("Why is the sky blue?", InputError, "nearest form"),
        ("Where was the marble before Anne left the room?", InputError, "no such event"),
        ("Where was the marble before everyone left the room?", InputError, "cannot read"),
        ("Who knows where the marble is?", InputError, "who_knows"),
        ("When is the marble?", InputError, "located_in"),
        ("", InputError, "cannot read"),
    ],
)
def test_bad_questions(question, error, message):
    with pytest.raises(error, match=message):
        told(CLASSIC).ask(question)


def test_a_story_continues_a_scenario_with_its_names():
    world = World()
    world.add({"declare": "container", "name": "jar", "place": "room", "opaque": False})
    world.enter(["sally", "anne"], "room")
    world.add_story("Sally left. Anne put the marble in the jar. Sally came back.")
    assert where(world, "sally") == "jar"


def test_one_word_can_name_a_room_and_a_container_in_tomi():
    world = told(
        "1 Mia entered the pantry.\n2 Leo entered the pantry.\n3 The fig is in the pantry.\n"
        "4 The pantry is in the pantry.\n5 Mia exited the pantry.\n6 Leo moved the fig to the tin.",
        "tomi",
    )
    assert world.ask("Where will Mia look for the fig?").value == "pantry"


def test_a_tomi_container_without_a_room_stands_in_the_movers():
    world = told(
        "Mia entered the den. Leo entered the den. Eva entered the attic. The fig is in the tin. "
        "Mia exited the den. Leo moved the fig to the box.",
        "tomi",
    )
    assert [where(world, agent, thing="fig") for agent in ("Mia", "Eva")] == ["tin", None]


def test_a_hi_tom_container_that_recurs_shows_nothing_from_its_former_room():
    world = told(
        "Mia and Leo entered the den. The fig is in the tin. Mia exited the den. Leo moved the fig "
        "to the box. Leo entered the attic. The pea is in the box. Mia entered the attic.",
        "hi-tom",
    )
    assert [where(world, *mind, thing="fig") for mind in ([], ["Mia"])] == ["box", "tin"]


@pytest.mark.parametrize("room", ["waiting_room", "waiting room", "Waiting Room"])
def test_hi_toms_waiting_room_is_not_the_last_room_however_it_is_spelt(room):
    world = told(
        "Sally and Bob entered the den. The marble is in the box. Sally exited the den. Bob exited "
        f"the den. Sally and Bob entered the {room}. "
        "Bob publicly claimed that the marble is in the bag.",
        "hi-tom",
    )
    assert where(world, "Sally") == "bag"


def test_a_move_without_somebody_noticing():
    world = told(OPENING + "Anne moved the marble to the box without Sally noticing.")
    assert [where(world, agent) for agent in ("Sally", "Anne")] == ["basket", "box"]


def test_a_confined_reader_gets_no_hint_of_what_they_never_saw():
    sally = told(CLASSIC + "Anne put the diamond in the box.").as_reader("Sally")
    assert sally.ask("Where does sally think the marble is?").value == "basket"
    assert sally.ask("Where does Sally think the diamnod is?").status == "unknown"
    with pytest.raises(InputError, match="no such event"):
        sally.ask("Where did Sally think the marble was before Anne moved the marble to the box?")


@pytest.mark.parametrize(
    ("thought", "expected"),
    [
        ("Sally thinks the marble is in the drawer.", ["drawer", "box", "basket"]),
        ("Sally and Anne believe that it is in the drawer.", ["drawer", "drawer", "basket"]),
        ("Anne thinks that Sally thinks the marble is in the drawer.", ["basket", "box", "drawer"]),
        ("Sally thinks the marble is not in the basket.", [None, "box", "basket"]),
        ("Sally thinks it is in the drawer. She came back and looked in the box.", ["box"] * 3),
    ],
)
def test_a_thought_changes_one_mind_and_not_reality(thought, expected):
    world = told(CLASSIC + thought)
    assert [where(world, *mind) for mind in (["Sally"], ["Anne"], ["Anne", "Sally"])] == expected
    assert where(world) == "box"


def test_thoughts_need_no_scene():
    world = told(
        "Carl thinks Anne thinks Bob thinks the meeting's day is Monday. "
        "Bob thinks Anne likes tea. Bob thinks Anne likes jam. Bob thinks the door is open."
    )
    assert world.mind("Carl", "Anne", "Bob").about("meeting").value == "Monday"
    assert set(world.mind("Bob").about("Anne", "likes").values) == {"tea", "jam"}
    assert world.ask("Does Bob think the door is open?").value == "yes"


@pytest.mark.parametrize(
    ("story", "places"),
    [
        ("Bob entered the hall. Everyone left the room.", [None, None, "hall"]),
        ("Bob entered the hall, then everyone entered the garden.", ["garden"] * 3),
        ("Everybody left. Bob entered the room.", [None, None, "room"]),
        ("Bob entered the hall. Everyone went to the garden.", ["garden"] * 3),
        ("Everyone entered the garden. Bob entered the hall.", ["garden", "garden", "hall"]),
        ("The team consists of Anne and Bob. Sally told the team that the door is open. "
         "Everyone entered the room.", ["room"] * 3),
    ],
)  # fmt: skip
def test_who_everyone_is(story, places):
    world = told(OPENING + story)
    assert [where(world, thing=agent) for agent in ("Sally", "Anne", "Bob")] == places
    assert world.agents() == ["Anne", "Bob", "Sally"]


def test_everyone_is_refused_where_the_story_may_not_name_them_all():
    with pytest.raises(InputError, match="more people"):
        told(OPENING).add_story("Bob entered the room. Everyone left the room.")


@pytest.mark.parametrize(
    "speech",
    [
        'Anne said to Sally, "The marble is in the drawer."',
        "Anne told Sally: \u201cIt is in the drawer!\u201d",
        'Anne whispered to Sally "the marble is in the drawer".',
        'Anne went to the hall and told Sally, "The marble is in the drawer."',
        'Sally came back. Anne said, "The marble is in the drawer."',
        '"The marble is in the drawer," said Anne to Sally.',
        '"The marble is in the drawer," Anne told Sally.',
    ],
)
def test_quoted_speech_is_told(speech):
    world = told(f"{CLASSIC}{speech} Bob entered the garden.")
    assert [where(world, *mind) for mind in ([], ["Sally"], ["Bob"])] == ["box", "drawer", None]


def test_a_quoted_name_with_a_full_stop_is_no_speech():
    world = told('Anne told "Martin King Jr." that the "Dr. Who" is in the box.')
    assert where(world, "Martin King Jr.", thing="Dr. Who") == "box"


@pytest.mark.parametrize(
    ("phrase", "holder"),
    [
        ("in Mary's bag", "Mary's bag"),
        ("on the bed", "bed"),
        ('in the "space under the bed"', "space under the bed"),
    ],
)
def test_holders(phrase, holder):
    for sentence in ("Anne put the marble", "The marble is"):
        world = told(f"{CLASSIC}{sentence} {phrase}.")
        assert [where(world, agent) for agent in ("Anne", "Sally")] == [holder, "basket"]


PARTY = (
    "Anne and Bob entered the room. The party's host is Anne. Bob left. The party's day is Friday. "
    "Carl thinks the party's day is Monday. "
)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("When is the party?", "Friday"),
        ("When does Carl think the party is?", "Monday"),
        ("When does Bob think the party is?", None),
        ("When is the wedding?", None),
        ("What day is the party on?", "Friday"),
        ("What day does Carl think the party is?", "Monday"),
        ("On which day does Bob think the party is?", None),
    ],
)
def test_questions_of_time(question, answer):
    assert told(PARTY).ask(question).value == answer


def test_when_does_not_choose_between_a_day_and_a_time():
    with pytest.raises(InputError, match="day, time"):
        told(PARTY + "The party's time is noon.").ask("When is the party?")


def test_when_tells_a_confined_reader_of_no_predicate_that_they_lack():
    bob = told(PARTY).as_reader("Bob")
    with pytest.raises(InputError, match="these: host"):
        bob.ask("When does Bob think the party is?")
    for question in ("When is the party?", "When does Anne think the party is?"):
        with pytest.raises(TomGraphError) as refusal:
            bob.ask(question)
        assert not {"day", "host"} & set(words_of(str(refusal.value)))


def test_an_empty_story_is_refused():
    with pytest.raises(InputError, match="no sentences"):
        told("# A title\n")


@pytest.mark.parametrize("form", EXPLORETOM, ids=lambda form: form.act)
def test_a_benchmarks_template_needs_its_conventions(form):
    story = (
        "Sally and Anne entered the den. Anne moved the marble to the box, which is in the den."
        f" While this action was happening, {form.example}"
    )
    answer = told(story, "exploretom").ask("Where will Sally look for the marble?")
    assert (answer.value == "box") == (form.act == "secretly")
    with pytest.raises(InputError, match="conventions 'exploretom'"):
        told(story)


def test_unknown_conventions_are_refused():
    with pytest.raises(InputError, match="hi-tom"):
        told(CLASSIC, "hitom")


@pytest.mark.parametrize("filler", ["Sally, ", "Sally and ", "a b ", "Anne told Bob that ", '"x '])
def test_long_nonsense_is_refused(filler):
    with pytest.raises(InputError):
        told(filler * 1000)
    with pytest.raises(LimitError):
        told(filler * 20_000)


def test_every_form_reads_its_example_and_is_in_the_manual():
    manual = (ROOT / "docs/stories.md").read_text(encoding="utf-8")
    for form in SENTENCES:
        assert match(SENTENCES, words_of(form.example.removesuffix(".")))[0] == form.act, (
            form.example
        )
    for form in QUESTIONS:
        assert read_question(form.example).act == form.act, form.example
    assert not [form.example for form in SENTENCES + QUESTIONS if form.example not in manual]


ROOM = "Ann and Bob entered the room. "


@pytest.mark.parametrize(
    ("story", "question", "answer"),
    [
        ("Ann told Bob that the launch is Tuesday. Ann told Bob that the launch is Thursday.",
         "When does Bob think the launch is?", "Thursday"),
        (ROOM + "The launch's day is Thursday.",
         "Does Ann know that the launch is Thursday?", "yes"),
        (ROOM + "The meeting is on Tuesday. Bob left. Ann moved the meeting to Friday.",
         "Does Bob think the meeting is on Tuesday?", "yes"),
        (ROOM + "Lunch is at noon. Bob left. Ann told Bob that lunch has moved to 1 pm.",
         "What time does Bob think lunch is?", "1 pm"),
        (ROOM + "Ann put the phone in her pocket. Ann went to the garden.",
         "In which room is the phone?", "garden"),
        (ROOM + "The key is in Ann's pocket. Ann went to the garden.",
         "In which room is the key?", "garden"),
        (ROOM + "Bob saw a key.", "Where does Bob think the key is?", "room"),
        (ROOM + "Bob saw a key.", "Where does Ann think the key is?", None),
        (ROOM + "Ann put the key in the box. Bob goes home. Ann moved the key to the bag.",
         "Where will Bob look for the key?", "box"),
        (ROOM + "Ann put the key in the box. Bob falls asleep. Ann moved the key to the bag.",
         "Where does Ann think Bob thinks the key is?", "box"),
        (ROOM + "Bob falls asleep. Bob wakes up. Ann put the key in the bag.",
         "Where does Bob think the key is?", "bag"),
        (ROOM + "The cake is in the tin. Bob left. Ann eats the cake.",
         "Is the cake in the tin?", "no"),
        ("The box contains pencils. Omar thinks the box contains candy.",
         "What does Omar think is in the box?", "candy"),
        ("The box contains pencils. Omar thinks the box contains candy.",
         "What is in the box?", "pencils"),
        ("Anne told Cleo that Bob said that the meeting's day is Friday.",
         "What does Cleo think Bob thinks the meeting's day is?", "Friday"),
    ],
)  # fmt: skip
def test_everyday_forms(story, question, answer):
    assert told(story).ask(question).value == answer


def test_a_yes_is_not_shown_as_a_place():
    assert repr(told("The coin is in the box.").ask("Is the coin in the box?")) == (
        "<Answer reality: 'yes', known>"
    )
