"""From stances to truth, statuses, conflicts and proofs."""
