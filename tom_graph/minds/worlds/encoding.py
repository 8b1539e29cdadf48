"""A variable's values as bits."""

from collections.abc import Sequence

from tom_graph.minds.worlds.diagrams import Diagrams, Worlds
from tom_graph.values.variables import Variable

# With a bit for each value, "is it this one?" is a bit too, and counting laws stay small.
_MOST_WITH_A_BIT_EACH = 16


def width_of(variable: Variable) -> int:
    size = len(variable.options)
    return size if 2 < size <= _MOST_WITH_A_BIT_EACH else max(1, (size - 1).bit_length())


class Encoding:
    def __init__(self, diagrams: Diagrams, variable: Variable, numbers: Sequence[int]) -> None:
        """The bits of these `numbers` are one for each value, or else a binary number in a row."""
        self.options = variable.options
        self.mask = sum(1 << number for number in numbers)
        self.is_scattered = max(numbers) - min(numbers) >= len(numbers)
        self.bits = [diagrams.bit(number) for number in numbers]
        if len(numbers) == len(self.options):
            tests, self.domain = self.bits, diagrams.between(self.bits, 1, 1)
        else:
            tests = [diagrams.pattern(self.mask, n << numbers[0]) for n in range(len(self.options))]
            self.domain = diagrams.any_of(tests)
        self.tests: dict[str, Worlds] = dict(zip(self.options, tests, strict=True))
        """For the key of each value, the worlds in which the variable has it."""

    def keys_in(self, worlds: Worlds) -> list[str]:
        return [key for key, test in self.tests.items() if (worlds & test).satisfiable()]
