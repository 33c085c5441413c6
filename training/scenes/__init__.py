"""Random scenes to train on. Nothing in them comes from a file."""
