"""Thin skins over `World`."""
