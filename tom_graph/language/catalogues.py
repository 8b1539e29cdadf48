"""Finding and reading gettext catalogues: one `<language>.po` for each language."""

import os
from functools import cache
from pathlib import Path
from string import Formatter

from msgspec import Struct

from tom_graph.values.declarations import SOURCE_LANGUAGE, language_tag
from tom_graph.values.errors import InputError

SHIPPED = Path(__file__).parents[1] / "catalogues"
FOLDERS_VARIABLE = "TOM_GRAPH_CATALOGUES"

_CONTRACTION = "contraction"
_added: list[Path] = []

Template = tuple[tuple[str, str | None, str], ...]
"""Each run of words, with the placeholder that follows it and the variant that this asks for."""


class Catalogue(Struct):
    templates: dict[tuple[str, frozenset[str]], Template] = {}
    """By message and variant."""
    contractions: dict[str, str] = {}
    """A preposition and an article, and what they become together."""


def add_catalogues(folder: str | os.PathLike[str]) -> None:
    """Read `<language>.po` from this folder too. Its messages replace the shipped ones."""
    if not Path(folder).is_dir():
        fix = "Name the folder that holds the .po files."
        raise InputError("is not a folder", field="catalogues", value=str(folder), fix=fix)
    _added.append(Path(folder).resolve())


def languages() -> list[str]:
    """The tags of the languages that have a catalogue."""
    return sorted({_tag_of(file) for file in _files(_folders())})


def tags_for(language: str) -> list[str]:
    """A language's tag and those that it falls back on, most general first: `it`, `it-ch`."""
    parts = language_tag(language).split("-")
    return ["-".join(parts[: count + 1]) for count in range(len(parts))]


def catalogue_for(tags: list[str], *, formal: bool) -> Catalogue:
    folders = _folders()
    if formal and tags[0] == SOURCE_LANGUAGE:
        folders = folders[1:]  # The messages are formal English as they stand.
    files = [file for tag in tags for file in _files(folders) if _tag_of(file) == tag]
    if not files and tags[0] != SOURCE_LANGUAGE:
        fix = f"Choose from {', '.join(languages())}, or add a folder to {FOLDERS_VARIABLE}."
        raise InputError("has no catalogue", field="language", value=tags[-1], fix=fix)
    return _merged(tuple(files))


@cache
def template_of(text: str) -> Template:
    return tuple(
        (words, name, variant or "") for words, name, variant, _ in Formatter().parse(text)
    )


def _folders() -> list[Path]:
    named = os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)
    return [SHIPPED, *map(Path, filter(None, named)), *_added]


def _files(folders: list[Path]) -> list[Path]:
    return [file for folder in folders for file in sorted(folder.glob("*.po"))]


def _tag_of(file: Path) -> str:
    return file.stem.replace("_", "-").lower()


@cache
def _merged(files: tuple[Path, ...]) -> Catalogue:
    catalogue = Catalogue()
    for file in files:
        _read(file, catalogue)
    return catalogue


def _read(file: Path, into: Catalogue) -> None:
    from babel.messages.pofile import PoFileError, read_po

    try:
        with file.open(encoding="utf-8-sig") as lines:
            messages = read_po(lines, abort_invalid=True)
    except (OSError, ValueError, PoFileError) as error:
        raise InputError(f"is no gettext catalogue in UTF-8: {error}", where=str(file)) from None
    for message in messages:
        source, text = message.id, message.string
        if not (source and text and isinstance(source, str)) or message.fuzzy:
            continue
        if message.context == _CONTRACTION:
            into.contractions[source] = str(text)
        else:
            variant = frozenset((message.context or "").split())
            where = f"{file}, line {message.lineno}"
            into.templates[source, variant] = _checked(source, str(text), where)


def _checked(source: str, text: str, where: str) -> Template:
    try:
        known = {name for _, name, _ in template_of(source) if name}
        template = template_of(text)
    except ValueError as error:
        raise InputError(str(error), value=text, where=where) from None
    for _, name, _ in template:
        if name is not None and name not in known:
            fix = f"This message has: {', '.join(sorted(known)) or 'none'}."
            raise InputError("is an unknown placeholder", value=name, fix=fix, where=where)
    return template
