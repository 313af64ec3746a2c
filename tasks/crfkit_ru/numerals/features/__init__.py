"""What the CRF sees of an expression. Each feature is a string, and a weight ties it to parts of labels."""
