"""`tom-graph mcp`: a world as tools for a language-model agent."""
