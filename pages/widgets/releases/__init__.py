"""The parts of the Releases screen."""
