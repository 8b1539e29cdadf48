"""Pictures of one subject, as SVG: for notebooks, files and the explorer."""
