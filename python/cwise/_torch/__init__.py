"""PyTorch's own API: the back end of `torch.compile`. Importing cwise does not import PyTorch."""
