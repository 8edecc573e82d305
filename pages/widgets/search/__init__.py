"""The parts of the Search screen."""
