"""Everything besides numbers that a voice cannot say. It is written out only on request."""
