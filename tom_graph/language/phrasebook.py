"""Saying a text in one language and register."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

from tom_graph.formats.json_values import as_choice
from tom_graph.language.catalogues import Template, catalogue_for, tags_for, template_of
from tom_graph.values.declarations import SOURCE_LANGUAGE, Label
from tom_graph.values.text import Part, Person, Term, Text, Thing

Register = Literal["formal", "informal"]

_PLURAL = "plural"
_REMEMBERED = (Text, Person, Thing, Term)
_COMMON_NOUN = re.compile(r"(?!(the|an?) )[^\W\d_][\w '-]*\Z")
_SPELT_ON_PURPOSE = re.compile(r"\w+?(?:[A-Z\d_]|[.@]\w)")
_LAST_WORD = re.compile(r"(\w+) \Z")
_ARTICLE = re.compile(r"(\w+') ?|(\w+) ")


class Phrasebook:
    """`labels` are a scenario's, oldest first. A message that the language lacks is English."""

    def __init__(
        self,
        language: str = SOURCE_LANGUAGE,
        register: Register = "formal",
        labels: Iterable[Label] = (),
    ) -> None:
        tags = tags_for(language)
        self.language = language
        self.register = as_choice(register, get_args(Register), "register")
        self._catalogue = catalogue_for(tags, formal=self.register == "formal")
        fitting = [label for label in labels if label.language.lower() in tags]
        fitting.sort(key=lambda label: len(label.language))
        self._labels = {label.name: label for label in fitting}
        self._said: dict[Text | Person | Thing | Term, str] = {}

    def say(self, *sentences: Text) -> str:
        """Whole sentences, each with a capital."""
        return " ".join([_capitalised(self.phrase(sentence)) for sentence in sentences])

    def sentence(self, clause: Text) -> str:
        """A clause as a sentence of its own."""
        if self._catalogue.templates:
            return self.say(Text("{clause}.", clause=clause))
        return _capitalised(self._fill(clause, "")) + "."

    def phrase(self, part: Part, variant: str = "") -> str:
        """Words as they stand inside a sentence."""
        if isinstance(part, _REMEMBERED):
            if variant and isinstance(part, Text):
                return self._fill(part, variant)
            said = self._said.get(part)
            if said is None:
                said = self._fill(part, "") if isinstance(part, Text) else self._name(part)
                self._said[part] = said
            return said
        if isinstance(part, str):
            return part
        if isinstance(part, tuple):
            return self._listed(part, variant)
        whole, _, fraction = f"{part:.12g}".partition(".")
        number = Text("{whole}.{fraction}", whole=whole, fraction=fraction)
        return self._fill(number, "") if fraction else whole

    def _name(self, part: Person | Thing | Term) -> str:
        name, label = part.name, self._labels.get(part.name)
        if label:
            return label.pronoun if label.pronoun and _is_again(part) else label.text
        if isinstance(part, Term) or not (_COMMON_NOUN.match(name) and name[0].islower()):
            return name
        if isinstance(part, Person):
            return _capitalised(name)
        return self._fill(Text("the {name}", name=name), "")

    def _listed(self, parts: tuple[Part, ...], variant: str) -> str:
        if len(parts) < 2:
            return self.phrase(parts[0], variant) if parts else ""
        *most, last = [self.phrase(part, variant) for part in parts]
        return self._fill(Text("{most} and {last}", most=", ".join(most), last=last), "")

    def _fill(self, text: Text, variant: str) -> str:
        parts, catalogue = text.parts, self._catalogue
        if not catalogue.templates:
            return text.message.format_map({name: self.phrase(parts[name]) for name in parts})
        said = []
        for words, name, wanted in self._template(text, variant):
            filling = self.phrase(parts[name], wanted) if name else ""
            said.append(self._joined(words, filling) if catalogue.contractions else words + filling)
        return "".join(said)

    def _template(self, text: Text, variant: str) -> Template:
        """Grammar matters more than register, where a catalogue has no variant for both."""
        who = text.parts.get("who")
        grammar = variant.split() + ([_PLURAL] if isinstance(who, tuple) and len(who) > 1 else [])
        for count in reversed(range(len(grammar) + 1)):
            for words in [*grammar[:count], self.register], grammar[:count]:
                if template := self._catalogue.templates.get((text.message, frozenset(words))):
                    return template
        return template_of(text.message)

    def _joined(self, words: str, filling: str) -> str:
        """`in` before `il cestino` gives `nel cestino`."""
        preposition, article = _LAST_WORD.search(words), _ARTICLE.match(filling)
        if preposition and article:
            pair = f"{preposition[1].lower()} {article[1] or article[2]}"
            if joined := self._catalogue.contractions.get(pair):
                gap = "" if joined.endswith("'") else " "
                return words[: preposition.start()] + joined + gap + filling[article.end() :]
        return words + filling


def _is_again(part: Person | Thing | Term) -> bool:
    return isinstance(part, Person) and part.again


def _capitalised(words: str) -> str:
    """Not a name such as iPhone, nor a handle such as agent7 or ann.lee."""
    return words if _SPELT_ON_PURPOSE.match(words) else words[:1].upper() + words[1:]
