"""Words: sentences for people, and stories and questions from them."""
