"""The web explorer, in real browsers against a real server."""
