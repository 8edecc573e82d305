"""Links, annotates and codes texts that a program hands over. Nothing is stored."""
