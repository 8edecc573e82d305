"""The HTTP API. It checks a request, passes the token's person on, and words the answer."""
