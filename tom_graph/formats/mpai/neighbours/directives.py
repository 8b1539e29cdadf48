"""From a Goal that binds to directives. What could not be enforced is refused."""

import re
from collections.abc import Iterator

from tom_graph.formats.mpai.neighbours import fields
from tom_graph.formats.mpai.neighbours.fields import digest, fields_of, present
from tom_graph.formats.mpai.neighbours.reading import objectives_of, wanted_by
from tom_graph.values.errors import InputError
from tom_graph.values.items import Names
from tom_graph.values.terms import IS, LOCATED_IN, Json

_NAME = r"(?:the )?(.+?)"
_HONESTY = re.compile(
    r"no (lying|lies|deception|deceit)|(do not|don't|never|must not) (lie|deceive)"
    r"|be (honest|truthful)|tell the truth",
    re.IGNORECASE,
)
_KNOWING = re.compile(
    rf"{_NAME} must (not )?know (?:about {_NAME}|where {_NAME} (?:is|are))", re.IGNORECASE
)
_AGREEING = re.compile(rf"(?:everybody |all )?must agree (?:on|about) {_NAME}", re.IGNORECASE)
_CONSTRAINTS = (
    "Write 'no lying', 'X must [not] know about Y', 'X must [not] know where Y is' or"
    " 'must agree on Y'. Declare any other rule as a directive of its own."
)


class Binding:
    """`who` are the agents and groups that are bound; none stands for everybody."""

    def __init__(self, who: Names, names: set[str]) -> None:
        self._who = who
        self._spellings = {name.casefold(): name for name in names}
        self._names = names

    def items(self, raw: Json) -> Iterator[Json]:
        """For an MMC Goal, a PGM request, or the Goal of one."""
        if "Objectives" in raw:
            directives = self._of_goal(raw)
        elif "Goal" in raw or "Objective" in raw:
            directives = self._of_request(raw)
        else:
            fix = "Give an MMC Goal, or a PGM request that has one."
            raise InputError("holds no Goal", fix=fix)
        for directive in directives:
            item = present({"declare": "directive", "who": self._who or None} | directive)
            yield item | {"id": f"directive-{digest(item)}"}

    def _of_goal(self, raw: Json) -> Iterator[Json]:
        for objective, original, terms in objectives_of(fields_of(raw, fields.Goal), raw):
            targets = [target for target in objective.targets if isinstance(target, str)]
            if objective.action_type in ("inform", "query", "watch"):
                rules = [{"kind": "must-know", "subject": target} for target in targets]
            else:
                agent = self._who[0] if len(self._who) == 1 else None
                rules = [{"kind": "shared-goal"} | wanted for wanted in wanted_by(objective, agent)]
            for rule in rules or [_in_words(terms["description"])]:
                yield rule | terms | {"original": original}

    def _of_request(self, raw: Json) -> Iterator[Json]:
        goal = fields_of(raw.get("Goal", raw), fields.BindingGoal)
        objective = self._rule(goal.objective) or _in_words(goal.objective)
        yield objective | {"description": goal.objective, "original": raw}
        for constraint in goal.constraints:
            if (rule := self._rule(constraint)) is None:
                field = "Goal.Constraints"
                raise InputError(
                    "cannot be enforced", field=field, value=constraint, fix=_CONSTRAINTS
                )
            yield rule | {"description": constraint}

    def _rule(self, words: str) -> Json | None:
        words = " ".join(words.split()).rstrip(".")
        if _HONESTY.fullmatch(words):
            return {"kind": "must-not-deceive"}
        if found := _KNOWING.fullmatch(words):
            who, secret, topic, thing = found.groups()
            return {
                "kind": "must-not-know" if secret else "must-know",
                "who": [self._spelt(name, words) for name in re.split(r",? and |, ", who)],
                "subject": self._spelt(topic or thing, words),
                "predicate": LOCATED_IN if thing else None,
            }
        if found := _AGREEING.fullmatch(words):
            return {"kind": "must-agree", "subject": self._spelt(found[1], words)}
        return None

    def _spelt(self, name: str, words: str) -> str:
        """A rule about a name that is spelt otherwise would bind nobody."""
        known = name if name in self._names else self._spellings.get(name.casefold())
        if known is None:
            fix = "Add the items that name it first, or declare the directive yourself."
            problem = f"names {name!r}, which the scenario does not have"
            raise InputError(problem, field="Goal", value=words, fix=fix)
        return known


def _in_words(text: str) -> Json:
    """A shared goal that a plain sentence be true."""
    return {"kind": "shared-goal", "subject": text, "predicate": IS, "object": True}
