"""MPAI Knowledge records, in the table form and in the schema form."""

from tom_graph.formats.mpai.schemas import Form
from tom_graph.formats.mpai.table_form import canonical_record
from tom_graph.formats.mpai.writing import write_record

__all__ = ["Form", "canonical_record", "write_record"]
