"""Why a mind holds what it does, and why not something else."""
