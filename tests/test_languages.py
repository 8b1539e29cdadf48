"""Message catalogues, registers and labels."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import tom_graph
from tom_graph import InputError, World
from tom_graph.language.phrasebook import Phrasebook
from tom_graph.values.text import Text

PACKAGE = Path(tom_graph.__file__).parent
CATALOGUES = sorted((PACKAGE / "catalogues").glob("*.po"))


@pytest.fixture(scope="module")
def messages():
    sources = [file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.py")]
    return {
        ast.literal_eval(node.args[0])
        for source in sources
        if "values.text" in source or "class Text:" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Text"
    }


@pytest.fixture
def world():
    world = World()
    world.enter(["sally", "anne"], "room")
    world.move("marble", "basket", by="sally")
    world.leave("sally")
    world.move("marble", "box", by="anne")
    return world


def why(world):
    return world.mind("sally").about("marble").why


@pytest.mark.parametrize("file", CATALOGUES, ids=lambda file: file.name)
def test_a_catalogue_has_every_message_and_no_other(file, messages):
    with file.open("rb") as lines:
        entries = [m for m in read_po(lines) if m.id and m.context != "contraction"]
    assert {entry.id for entry in entries} - messages == set()
    if file.stem != "en":
        assert messages - {e.id for e in entries if e.string and not e.context} == set()
    Phrasebook(file.stem, "informal")  # It refuses an unknown placeholder.


def test_italian_uses_labels_contractions_and_the_subjunctive(world):
    for name, text in {"marble": "la biglia", "basket": "il cestino", "box": "l'armadio"}.items():
        world.add({"declare": "label", "name": name, "language": "it", "text": text})
    assert why(world).sentences("it") == [
        "Sally ha visto mettere la biglia nel cestino.",
        "Sally non c'era più quando Anne ha spostato la biglia nell'armadio.",
        "Pertanto Sally ritiene che la biglia sia nel cestino, il che è falso.",
    ]
    assert why(world).sentences("it", "informal")[-1] == (
        "Quindi Sally crede che la biglia sia nel cestino, ma non è così."
    )
    assert "biglia" not in why(world).text()


def test_a_regional_label_comes_before_the_general_one(world):
    world.label("marble", "la pallina", "it-CH")
    world.label("marble", "la biglia", "it")
    assert "la pallina" in why(world).text("it-ch")
    assert "la biglia" in why(world).text("it")


def test_a_pronoun_is_used_only_where_it_is_declared(world):
    assert "Sally had left" in why(world)
    world.label("sally", "Sally", pronoun="she")
    assert "in the basket. She had left when" in why(world)


def test_english_has_an_informal_register(world):
    assert "Sally was gone when" in why(world).text("en", "informal")


def test_a_language_is_added_by_a_file_alone(world, tmp_path, monkeypatch):
    (tmp_path / "de.po").write_text(
        '\ufeffmsgid "{who} saw {what} put in {holder}"\nmsgstr "{who} sah {what} in {holder}"\n\n'
        'msgctxt "contraction"\nmsgid "in dem"\nmsgstr "im"\n',
        encoding="utf-8",
    )
    with pytest.raises(InputError, match="Choose from en, it"):
        why(world).text("de")
    monkeypatch.setenv("TOM_GRAPH_CATALOGUES", str(tmp_path))
    world.label("marble", "die Kugel", "de")
    world.label("basket", "dem Körbchen", "de")
    assert tom_graph.languages() == ["de", "en", "it"]
    assert why(world).text("de").startswith("Sally sah die Kugel im Körbchen. Sally had left")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('msgid "{who} left"\nmsgstr "{who.__class__}"\n', "line 1: is an unknown placeholder"),
        ('msgid "{who} left"\nmsgstr "{who"\n', "line 1"),
        ("a shopping list\n", "no gettext catalogue"),
    ],
)
def test_a_faulty_catalogue_is_named(text, problem, tmp_path, monkeypatch):
    (tmp_path / "fr.po").write_text(text)
    monkeypatch.setenv("TOM_GRAPH_CATALOGUES", str(tmp_path))
    with pytest.raises(InputError, match=f"fr.po.*{problem}"):
        Phrasebook("fr")


def test_bad_tags_and_registers_are_refused(world):
    with pytest.raises(InputError, match="no language tag"):
        world.label("marble", "la biglia", "it IT")
    with pytest.raises(InputError, match="no language tag"):
        why(world).text("../it")
    with pytest.raises(InputError, match="register"):
        why(world).text("it", "chatty")


def test_braces_in_a_name_stay_text():
    for language in "en", "it":
        assert Phrasebook(language).say(Text("{who} left", who="{x}")).startswith("{x} ")


def test_formal_english_does_not_import_babel():
    script = (
        "import sys, tom_graph; world = tom_graph.World(); world.enter('sally', 'room');"
        "str(world.mind('sally').about('sally').why); world.records();"
        "print('babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize("name", ["agent7", "j_smith", "ann.lee", "iPhone"])
def test_a_handle_gets_no_capital(name):
    world = World()
    world.tell(name, "key", object="box", to="bob")
    world.tell("bob", "hat", object="jar", to=name)
    assert f"{name} told Bob" in world.mind("bob").about("key").why
    assert f"Bob told {name} " in world.mind(name).about("hat").why
