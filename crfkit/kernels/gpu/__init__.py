"""The CRF layer's kernels for a GPU, in Triton. One program takes one sequence. `crfkit.neural` launches them."""
