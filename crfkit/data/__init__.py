"""Plain data: sentences, spans, labels, schemes and their scores."""
