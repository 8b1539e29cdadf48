"""`python -m tom_graph` is the `tom-graph` command."""

from tom_graph.interfaces.cli import main

if __name__ == "__main__":
    main()
