"""The LSTM, matrix products and optimiser steps on a CPU."""
