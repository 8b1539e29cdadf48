"""A mind in a notebook."""

from typing import TYPE_CHECKING, cast

from tom_graph.api.answers import answers_table
from tom_graph.api.mind_handle import MindHandle

if TYPE_CHECKING:
    from tom_graph.api.mind import Mind

_MOST_ROWS = 200


class Displaying(MindHandle):
    __slots__ = ()

    def _repr_html_(self) -> str:
        answers = cast("Mind", self).beliefs()
        more = len(answers) - _MOST_ROWS
        table = answers_table(self.chain, answers[:_MOST_ROWS])
        return table + (f"<p>… and {more:,} more</p>" if more > 0 else "")
