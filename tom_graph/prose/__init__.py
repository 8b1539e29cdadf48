"""Free text into items and questions, through a language model that the user names."""
