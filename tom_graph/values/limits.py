"""The stated limits on input. Each is far above real use."""

MAX_ITEM_BYTES = 1 << 20
MAX_NESTING = 64
MAX_NAME_LENGTH = 4096
MAX_CHAIN_LENGTH = 1000
MAX_QUERY_BYTES = 1 << 18
