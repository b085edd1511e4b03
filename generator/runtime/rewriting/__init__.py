"""Rules and their drivers."""
