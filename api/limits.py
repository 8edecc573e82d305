"""How much one request may ask for."""

from core.formats.limits import GB, MB

JSON_BYTES = 4 * MB
FILE_BYTES = GB
TEXTS = 1000
TEXT_CHARACTERS = 500_000
"""Of all the texts to annotate together. JSON may spend six bytes on one."""
TERMS_TO_SUGGEST_FOR = 100
ALTERNATIVES = 50
PAGE = 500
WAITING_REQUESTS = 16
"""For the models, and again for exports."""
