"""From items to the stances that each mind holds over time."""
