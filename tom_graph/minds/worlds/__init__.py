"""Possible worlds: what each mind can and cannot rule out about a scenario's variables."""
