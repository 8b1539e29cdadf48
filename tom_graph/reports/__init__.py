"""A whole world at once: records, conflicts, changes and exports, in bounded memory."""
