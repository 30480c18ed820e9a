"""The figures, each drawn from plain tables."""
