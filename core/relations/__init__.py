"""Relations between concepts or between mentions: what they say, and how files hold them."""
