"""A variable's values as bits."""

from tom_graph.minds.worlds.diagrams import Diagrams, Worlds, bits_in
from tom_graph.values.variables import Variable

# With a bit for each value, "is it this one?" is a bit too, and counting laws stay small.
_MOST_WITH_A_BIT_EACH = 16


def width_of(variable: Variable) -> int:
    size = len(variable.options)
    return size if 2 < size <= _MOST_WITH_A_BIT_EACH else max(1, (size - 1).bit_length())


class Encoding:
    def __init__(self, diagrams: Diagrams, variable: Variable, first: int) -> None:
        self.options = variable.options
        width, size = width_of(variable), len(self.options)
        self.mask = ((1 << width) - 1) << first
        self.end = first + 4 * width + 8
        """The bits up to here are left for what is revealed of it, as those must lie near."""
        self.bits = [diagrams.bit(number) for number in bits_in(self.mask)]
        if width == size > 2:
            tests, self.domain = self.bits[::-1], diagrams.between(self.bits, 1, 1)
        else:
            tests = [diagrams.pattern(self.mask, number << first) for number in range(size)]
            self.domain = diagrams.any_of(tests)
        self.tests: dict[str, Worlds] = dict(zip(self.options, tests, strict=True))
        """For the key of each value, the worlds in which the variable has it."""

    def keys_in(self, worlds: Worlds) -> list[str]:
        return [key for key, test in self.tests.items() if (worlds & test).satisfiable()]
