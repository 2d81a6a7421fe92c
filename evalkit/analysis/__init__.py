"""Pure functions from counts and tables to estimates and tables."""
