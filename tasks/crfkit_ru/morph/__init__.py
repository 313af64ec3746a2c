"""Parts of speech, morphological features and lemmas."""
