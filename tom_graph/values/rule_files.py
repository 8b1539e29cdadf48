"""The rules that a proof can name."""

STATUS_RULE = "queries/rules/40-status.rq"
CONFLICT_RULE = "queries/rules/50-conflicts.rq"
