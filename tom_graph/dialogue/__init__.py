"""Answering people: questions in words, and responses that keep secrets."""
