"""What the HTTP API stores."""
