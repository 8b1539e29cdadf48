"""A Slack export, as a ZIP file or unpacked: its channels, threads and direct messages."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec
from msgspec import Struct

from tom_graph.formats.files import text_in
from tom_graph.formats.json_values import folded
from tom_graph.values.errors import InputError
from tom_graph.values.terms import Json

_CHANNELS = "channels.json", "groups.json"
_DIRECT = "dms.json", "mpims.json"
_JOINS, _LEAVES = ("channel_join", "group_join"), ("channel_leave", "group_leave")
_SPOKEN = (None, "bot_message", "me_message", "file_share", "thread_broadcast")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_ABOUT_A_FILE = "FC:", "FC_"
"""The folders of comments on canvases and other files."""
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_ESCAPED = re.compile("&(?:amp|lt|gt);")

_Folder = Path | zipfile.Path


class _User(Struct):
    id: str
    name: str = ""
    profile: dict[str, Any] = {}


class _Conversation(Struct):
    id: str
    name: str | None = None
    members: list[str] = []

    @property
    def folder(self) -> str:
        return normalize("NFC", self.name or self.id)


class _Message(Struct):
    ts: str
    subtype: str | None = None
    user: str | None = None
    username: str | None = None
    bot_id: str | None = None
    text: str | None = None
    thread_ts: str | None = None
    deleted_ts: str | None = None

    def __post_init__(self) -> None:
        datetime.fromtimestamp(float(self.ts), UTC)


def is_slack_export(path: Path, format: str | None) -> bool:
    if format is not None:
        return format == "slack"
    return path.suffix.lower() == ".zip" or _has_listings(path)


def read_slack(path: Path) -> Iterator[tuple[str, Json]]:
    """In order of time. The same export gives the same ids, so it can be added again."""
    try:
        with ExitStack() as stack:
            root: _Folder = path
            if not path.is_dir():  # Not every ZIP file says that its names are UTF-8.
                archive = stack.enter_context(zipfile.ZipFile(path, metadata_encoding="utf-8"))
                root = zipfile.Path(archive)
            export = _Export(_top_of(root, str(path)))
            timed = [
                each
                for conversation in export.conversations()
                for each in export.items(*conversation)
            ]
    except (OSError, UnicodeError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot be read as a Slack export: {error}", where=str(path)) from None
    for _, where, item in sorted(timed, key=lambda each: each[0]):
        yield where, item


def _top_of(root: _Folder, where: str) -> _Folder:
    """Zipping an unpacked export puts it inside a folder."""
    for folder in root, *(each for each in root.iterdir() if each.is_dir()):
        if _has_listings(folder):
            return folder
    raise InputError(f"is no Slack export: it has no {_CHANNELS[0]}", where=where)


def _has_listings(folder: _Folder) -> bool:
    return any((folder / name).exists() for name in (*_CHANNELS, *_DIRECT))


def _listed(file: _Folder, kind: Any) -> list[Any]:
    if not file.exists():
        return []
    try:
        return msgspec.json.decode(text_in(file.read_bytes(), str(file)), type=list[kind])
    except (msgspec.MsgspecError, OverflowError) as error:
        raise InputError(f"is not as Slack writes it: {error}", where=str(file)) from None


class _Export:
    def __init__(self, root: _Folder) -> None:
        self._root = root
        users = _listed(root / "users.json", _User) + _listed(root / "org_users.json", _User)
        shown = {u.id: u.profile.get("display_name") or u.name or u.id for u in users}
        # Otherwise `ann_lee` and `Ann Lee` would be taken for one person.
        counts = Counter(map(folded, shown.values()))
        self._names = {
            id: name if counts[folded(name)] == 1 else f"{name} ({id})"
            for id, name in shown.items()
        }
        self._days = {
            normalize("NFC", folder.name): days  # macOS decomposes accents.
            for folder in root.iterdir()
            if folder.is_dir() and not folder.name.startswith(_ABOUT_A_FILE)
            if (days := [day for day in folder.iterdir() if _DAY.fullmatch(day.name)])
        }

    def conversations(self) -> Iterator[tuple[_Conversation, bool]]:
        unlisted = set(self._days)
        for listing in *_CHANNELS, *_DIRECT:
            for conversation in _listed(self._root / listing, _Conversation):
                unlisted.discard(conversation.folder)
                yield conversation, listing in _CHANNELS
        if unlisted:
            fix = f"Name it as {_CHANNELS[0]} does, or take it out."
            where = str(self._root / min(unlisted))
            raise InputError("holds messages of no listed conversation", fix=fix, where=where)

    def items(
        self, conversation: _Conversation, is_channel: bool
    ) -> Iterator[tuple[float, str, Json]]:
        days = self._days.get(conversation.folder, ())
        messages = {m.ts: (m, str(day)) for day in days for m in _listed(day, _Message)}
        history = sorted(messages.values(), key=lambda pair: float(pair[0].ts))
        members = self._first_members(conversation, [message for message, _ in history])
        group, followers = f"#{conversation.name}", dict[str, set[str]]()

        def stamped(message: _Message, id: str = "") -> Json:
            at = datetime.fromtimestamp(float(message.ts), UTC)
            return {"id": f"{conversation.id}-{message.ts}{id}", "at": at.isoformat()}

        def declaration() -> Json:
            return {"declare": "group", "name": group, "members": sorted(members)}

        if history and is_channel:
            first, where = history[0]
            yield float(first.ts), where, declaration() | stamped(first, "-members")
        for message, where in history:
            who = self._author(message)
            if message.subtype in (*_JOINS, *_LEAVES) and is_channel:
                (members.add if message.subtype in _JOINS else members.discard)(who)
                item = declaration()
            elif message.subtype == "message_deleted" and message.deleted_ts in followers:
                item = {"event": "unsay", "message": f"{conversation.id}-{message.deleted_ts}"}
            elif message.subtype in _SPOKEN and message.text:
                to = [group] if is_channel else sorted(members - {who})
                item = {"event": "say", "speaker": who, "text": self._plain(message.text), "to": to}
                thread = message.thread_ts or message.ts
                following = followers.setdefault(thread, set())
                following |= {who, *self._mentioned(message.text)}
                if thread != message.ts:
                    followers[message.ts] = following
                    item["reply_to"] = f"{conversation.id}-{thread}"
                    if is_channel and message.subtype != "thread_broadcast":
                        item["unread"] = sorted(members - following)
            else:
                continue
            yield float(message.ts), where, item | stamped(message)

    def _first_members(self, conversation: _Conversation, history: list[_Message]) -> set[str]:
        """The export lists those at its end, so the joins and leaves are undone."""
        members = {self._names.get(id, id) for id in conversation.members}
        for message in reversed(history):
            if message.subtype in (*_JOINS, *_LEAVES):
                (members.discard if message.subtype in _JOINS else members.add)(
                    self._author(message)
                )
        return members

    def _author(self, message: _Message) -> str:
        id = message.user or message.username or message.bot_id or "unknown"
        return self._names.get(id, id)

    def _mentioned(self, text: str) -> list[str]:
        return [self._names.get(id, id) for sign, id, _ in _REFERENCE.findall(text) if sign == "@"]

    def _plain(self, text: str) -> str:
        """As Slack shows it."""

        def shown(found: re.Match[str]) -> str:
            sign, target, label = found.groups("")
            if sign:
                return sign.replace("!", "@") + (
                    self._names.get(target) or label.lstrip("@") or target
                )
            return f"{label} ({target})" if label and label not in target else target

        return _ESCAPED.sub(lambda found: unescape(found[0]), _REFERENCE.sub(shown, text))
