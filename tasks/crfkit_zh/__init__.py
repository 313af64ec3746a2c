"""Chinese named entities with SoftLexicon."""
