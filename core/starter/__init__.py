"""The small models that Curalink ships, which labels then correct."""
