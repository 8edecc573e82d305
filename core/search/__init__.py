"""What a search of a corpus asks for, and how words and mentions are matched."""
