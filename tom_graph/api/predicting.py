"""What a mind wants, and what it will do."""

from tom_graph.api.handle import When
from tom_graph.api.mind_handle import MindHandle
from tom_graph.foresight.attitudes import attitudes_of
from tom_graph.foresight.planning import DEFAULT_LIMIT
from tom_graph.foresight.prediction import Forecast, forecast
from tom_graph.values.aims import AnyAttitude, Desire, Goal, Intention
from tom_graph.values.errors import InputError


class Predicting(MindHandle):
    """A nested mind has its last agent's public attitudes, unless its own override them."""

    __slots__ = ()

    def attitudes(self, *, at: When | None = None) -> list[AnyAttitude]:
        """Its desires, goals and intentions, the strongest first."""
        with self._world._engine:
            reasoner = self._reasoner()
            return attitudes_of(reasoner, self.chain, reasoner.instant(at))

    def desires(self, *, at: When | None = None) -> list[Desire]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Desire)]

    def goals(self, *, at: When | None = None) -> list[Goal]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Goal)]

    def intentions(self, *, at: When | None = None) -> list[Intention]:
        return [each for each in self.attitudes(at=at) if isinstance(each, Intention)]

    def predict(self, *, at: When | None = None, limit: int = DEFAULT_LIMIT) -> Forecast:
        """What its last agent will do next, the likeliest first.

        The search tries at most `limit` actions for each attitude, and then sets `gave_up`.
        """
        if not self.chain:
            raise InputError("reality does not act", fix='Name an agent: `mind("sally")`.')
        require_count(limit, "limit")
        with self._world._engine:
            reasoner = self._reasoner()
            return forecast(reasoner, self.chain, reasoner.instant(at), limit)


def require_count(count: object, field: str) -> None:
    if type(count) is not int or count < 0:
        raise InputError("must be a whole number, 0 or more", field=field, value=count)
