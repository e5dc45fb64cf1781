"""The folder format in which every fitted object is saved."""
