"""The JSON that the HTTP API and the MCP server take and give."""
