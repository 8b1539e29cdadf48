"""Stories and questions in a controlled English (docs/stories.md)."""

from tom_graph.language.stories.cast import Known
from tom_graph.language.stories.narration import read_story

__all__ = ["Known", "read_story"]
