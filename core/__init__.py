"""Documents, concepts, formats, linking and metrics. Needs neither the database nor the app."""
