"""The classifier of Cuffy et al. (2022): an encoder, a pooling and one linear layer."""
