"""What Home tells a person: the first steps, a corpus's accuracy, and what to do next."""
