"""The SoftLexicon encoder and its baselines."""
