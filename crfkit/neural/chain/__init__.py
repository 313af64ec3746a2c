"""How the CRF layer computes: on the CPU kernels, on the GPU kernels, or in plain torch operations."""
