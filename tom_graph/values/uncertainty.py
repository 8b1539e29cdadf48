"""MPAI's `Uncertainty`, and the one rule by which independent evidence adds up."""

from collections.abc import Iterable
from math import prod
from typing import Any

from msgspec import Struct


def combined(strengths: Iterable[float]) -> float:
    """Noisy-OR: the chance that at least one of some independent sources is sound."""
    return round(1.0 - prod(1.0 - strength for strength in strengths), 12)


class Uncertainty(Struct, frozen=True):
    model: str | None
    """`point`, `interval`, `distribution` or `other`."""
    params: dict[str, Any]
    """As given. MPAI leaves their names open."""
    by_source: dict[str, float]
    records: tuple[str, ...]
    """The ids of the records that it comes from, oldest first."""

    @classmethod
    def of(cls, given: dict[str, Any], record: str, earlier: "Uncertainty | None") -> "Uncertainty":
        """A record's field, on top of what earlier records of the same stance gave."""
        base = earlier or cls(None, {}, {}, ())
        sources = {
            one["source"]: one["confidence"]
            for one in given.get("bySource", ())
            if "source" in one and "confidence" in one
        }
        has_model = "model" in given or "params" in given
        return cls(
            given.get("model") if has_model else base.model,
            given.get("params", {}) if has_model else base.params,
            base.by_source | sources,
            (*base.records, record),
        )

    @property
    def interval(self) -> tuple[float, float] | None:
        low, high = self._number("low", "lower", "min"), self._number("high", "upper", "max")
        return None if low is None or high is None else (low, high)

    @property
    def estimate(self) -> float | None:
        """One number: the point, the mean, the interval's middle, or the sources combined."""
        point = self._number("value", "p", "probability", "mean", "mu")
        if point is not None:
            return point
        alpha, beta = self._number("alpha"), self._number("beta")
        if alpha and beta and min(alpha, beta) > 0:
            return alpha / (alpha + beta)
        if self.interval:
            return round(sum(self.interval) / 2, 12)
        return combined(self.by_source.values()) if self.by_source else None

    def as_json(self) -> dict[str, Any]:
        """As MPAI's table has it."""
        sources = [{"source": s, "confidence": c} for s, c in self.by_source.items()]
        fields = {"model": self.model, "params": self.params, "bySource": sources}
        return {key: value for key, value in fields.items() if value}

    def _number(self, *names: str) -> float | None:
        given = (self.params.get(name) for name in names)
        return next((value for value in given if type(value) in (int, float)), None)
