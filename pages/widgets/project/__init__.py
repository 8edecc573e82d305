"""The parts of the Guidelines and Questions screens."""
