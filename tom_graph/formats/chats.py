"""Chats as messages: a list of roles and contents, or a transcript of "Name: text" lines."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_SPEAKING_ROLES = ("user", "assistant", "human", "ai", "model")
_SILENT_ROLES = ("system", "developer", "tool", "function")
_STAMP = r"(?:\[[^\]\n]{3,40}\]\s*)?"
_NAME = r"([^\W\d_][^\s:,\"]{0,40}(?: [^\s:,\"a-z][^\s:,\"]{0,40}){0,3})"
_LINE = re.compile(rf"{_STAMP}{_NAME}(?::(?:\s+|\Z)|\uff1a\s*)(.*)")
_MOVE = re.compile(rf"{_STAMP}[*(\[\s-]*{_NAME} (?:has )?(joined|left)(?: the \w+)?[.*)\]\s-]*")

_Raw = tuple[str, object, bytes | None]


def with_chats(raws: Iterable[_Raw]) -> Iterator[_Raw]:
    """Each run of `{"role": …, "name": …, "content": …}` is one chat, heard by all its speakers."""
    turns: list[tuple[str, tuple[str, str]]] = []
    for each in raws:
        where, raw, _ = each
        if isinstance(raw, dict) and "role" in raw and "event" not in raw:
            if turn := _turn(raw, where):
                turns.append((where, turn))
            continue
        if turns:
            yield from _chat(turns)
            turns = []
        yield each
    if turns:
        yield from _chat(turns)


def _chat(turns: list[tuple[str, tuple[str, str]]]) -> Iterator[_Raw]:
    everybody = list(dict.fromkeys(speaker for _, (speaker, _) in turns))
    for where, (speaker, text) in turns:
        yield where, _message(speaker, text, everybody), None


def is_transcript(text: str) -> bool:
    first = next((line for line in text.splitlines() if line.strip()), "")
    return _LINE.fullmatch(first.strip()) is not None


def read_transcript(text: str, name: str) -> Iterator[tuple[str, Json]]:
    """Everybody is there from the start, unless the first that is heard of them is that they
    joined."""
    steps: list[tuple[int, str, str | None, list[str]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if moved := _MOVE.fullmatch(line):
            steps.append((number, moved[1], moved[2], []))
        elif said := _LINE.fullmatch(line):
            steps.append((number, said[1], None, [said[2]]))
        elif steps and steps[-1][3]:
            steps[-1][3].append(line)
        elif line.strip():
            fix = 'Write "Name: text", "Name joined" or "Name left".'
            raise InputError("is no message", value=line, fix=fix, where=f"{name}, line {number}")
    firsts = {who: move for _, who, move, _ in reversed(steps)}
    present = {who: None for _, who, _, _ in steps if firsts[who] != "joined"}
    for number, who, move, lines in steps:
        if move == "left":
            present.pop(who, None)
        else:
            present[who] = None
        if lines:
            yield f"{name}, line {number}", _message(who, "\n".join(lines).rstrip(), present)


def _message(speaker: str, text: str, present: Iterable[str]) -> Json:
    hearers = [name for name in present if name != speaker]
    return {"event": "say", "speaker": speaker, "text": text, "to": hearers}


def _turn(raw: Any, where: str) -> tuple[str, str] | None:
    """Instructions and tools' results are no part of the conversation."""
    role, content = raw["role"], raw.get("content")
    if role in _SILENT_ROLES:
        return None
    if role not in _SPEAKING_ROLES:
        fix = "Write 'user' or 'assistant', and give the speaker in `name`."
        raise InputError("is no role in a chat", field="role", value=role, fix=fix, where=where)
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
        content = "\n".join(part for part in parts if isinstance(part, str))
    if "content" not in raw and "tool_calls" not in raw:
        raise InputError("is required", field="content", fix="Add it.", where=where)
    return (raw.get("name") or role, content) if content else None
