"""Whether two terms mean the same, and which concept a new term belongs to."""
