"""The forward-backward algorithm, Viterbi and n-best on one chain."""
