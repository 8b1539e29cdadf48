"""Stories and questions in a controlled English (docs/stories.md)."""
