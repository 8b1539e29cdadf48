"""An open journal, the views that follow it, and the way of items into it."""
