"""The records that the Python and HTTP APIs give back, and their look in a notebook."""
