"""What a name is called in a language."""

import re

from tom_graph.values.errors import InputError
from tom_graph.values.items import Declaration

SOURCE_LANGUAGE = "en"

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,8}(-[A-Za-z0-9]{1,8}){0,7}")


class Label(Declaration, frozen=True, tag="label"):
    name: str
    text: str
    """As it stands in a sentence, with its article: `la biglia`."""
    language: str = SOURCE_LANGUAGE
    pronoun: str | None = None
    """As the subject of a sentence. Without one, the name is repeated."""

    def __post_init__(self) -> None:
        language_tag(self.language)
        if not self.text.strip():
            raise InputError("must not be empty", field="text", value=self.text)


def language_tag(language: object) -> str:
    """The form in which a BCP 47 tag is compared."""
    if not (isinstance(language, str) and _LANGUAGE_TAG.fullmatch(language)):
        fix = "Write a tag such as 'en' or 'it-CH'."
        raise InputError("is no language tag", field="language", value=language, fix=fix)
    return language.lower()
