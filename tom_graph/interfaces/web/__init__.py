"""The web explorer: its files, and the routes that only it needs."""
