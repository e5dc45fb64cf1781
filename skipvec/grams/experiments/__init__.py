"""The three experiments of Guthrie et al. (2006), each from one pass over the training text."""
