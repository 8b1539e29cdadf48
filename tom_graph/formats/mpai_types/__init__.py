"""MPAI's types around Knowledge: Belief, Desire, Goal, Intent, EntityState, UR Input and more."""
