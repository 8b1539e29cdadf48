"""Tables: CSV, TSV and data frames, in and out. docs/tables.md has the rules."""
