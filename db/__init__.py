"""The workspace database: schema, migrations and queries by subject."""
