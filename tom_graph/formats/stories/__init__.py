"""Stories and questions in a controlled English (docs/stories.md)."""

from tom_graph.formats.stories.cast import Known
from tom_graph.formats.stories.narration import read_story

__all__ = ["Known", "read_story"]
