"""Other renderers, each run in a process of its own."""
