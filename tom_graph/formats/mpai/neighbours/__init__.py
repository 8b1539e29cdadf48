"""The MPAI types around Knowledge: Belief, Desire, Goal, Intent, Motivation and EntityState."""
