"""What a team agrees on and discusses: guidelines, a corpus's schema, notes and comments."""
