"""What all pictures share: shapes, colours, and the ways in which one is shown.

Colours are attributes, so a picture stands alone. The explorer's themes override them by class.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from tom_graph.values.terms import Json

MARGIN = 16
LINE = 18
"""From one line of text to the next."""

_LETTER = 7.6
"""No font is at hand to measure, so this is a generous mean."""
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+(?: [\u0590-\u08ff]+)*")
_COLOURS = {
    "card": "#ffffff",
    "page": "#f6f7fa",
    "tint": "#eff1fc",
    "line": "#d3d7e2",
    "ink": "#1b2030",
    "quiet": "#5d667c",
    "accent": "#4757d6",
    "good": "#17734a",
    "good-tint": "#e4f5ec",
    "bad": "#b81f38",
    "bad-tint": "#fdecef",
    "odd": "#8a5200",
    "odd-tint": "#fff3d9",
}


class Picture:
    """A notebook shows it."""

    def to_svg(self, path: str | os.PathLike[str] | None = None) -> str:
        """As SVG text. With a `path`, it is saved there too."""
        text = tostring(self._draw(), encoding="unicode")
        if path is not None:
            Path(path).write_bytes(text.encode())
        return text

    def as_json(self) -> Json:
        """Its elements, for a page that parses no markup."""
        return _json(self._draw())

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _draw(self) -> Element:
        raise NotImplementedError


def canvas(width: float, height: float, title: str) -> Element:
    """With its title at the top."""
    width = round(max(width, text_width(title) + 2 * MARGIN))
    attributes = {
        "xmlns": "http://www.w3.org/2000/svg",
        "viewBox": f"0 0 {width} {height:g}",
        "width": str(width),
        "height": f"{height:g}",
        "font-family": "system-ui, Arial, sans-serif",
        "font-size": "13",
        "aria-label": _NOT_XML.sub("\ufffd", title),
    }
    root = Element("svg", attributes)
    shape(root, "rect", width=width, height=height, fill="card")
    text(root, MARGIN, MARGIN + 12, title, font_weight="bold")
    return root


def shape(parent: Element, tag: str, **attributes: str | float) -> Element:
    """`fill` and `stroke` take the names of our colours. An underscore stands for a hyphen."""
    given = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{value:g}"
        for name, value in attributes.items()
    }
    paints = {paint: given[paint] for paint in ("fill", "stroke") if paint in given}
    if paints:
        given["class"] = " ".join(f"{paint}-{colour}" for paint, colour in paints.items())
    return SubElement(parent, tag, given | {paint: _COLOURS[c] for paint, c in paints.items()})


def text(
    parent: Element, x: float, y: float, words: str, fill: str = "ink", **attributes: str | float
) -> None:
    shape(parent, "text", x=x, y=y, fill=fill, **attributes).text = _shown(words)


def tooltip(parent: Element, words: str) -> None:
    shape(parent, "title").text = _shown(words)


def footnotes(root: Element, y: float, notes: Iterable[str]) -> None:
    for number, note in enumerate(notes):
        text(root, MARGIN, y + number * LINE, note, "quiet")


def text_width(*lines: str) -> float:
    """That of the longest."""
    widths = (sum(1.8 if east_asian_width(c) in "WF" else 1 for c in line) for line in lines)
    return max(widths, default=0) * _LETTER


def _shown(words: str) -> str:
    """A mark after each right-to-left name keeps two of them from changing places."""
    return _RIGHT_TO_LEFT.sub("\\g<0>\u200e", _NOT_XML.sub("\ufffd", words))


def _json(element: Element) -> Json:
    children = [element.text] if element.text else list(map(_json, element))
    return {"tag": element.tag, "attributes": element.attrib, "children": children}
