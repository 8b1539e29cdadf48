"""What each mind concludes from its own beliefs, by shared axioms and rules."""
