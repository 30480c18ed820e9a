"""Estimators of other libraries as members. Each is fitted and asked as it would be alone."""
