"""Tokens, audit trails, consent and erasure."""
