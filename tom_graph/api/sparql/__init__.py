"""What `World.query` is made of: its index, its results and the saved queries."""
