"""Aldarmaki and Diab (2018), from a corpus to their tables and figures."""
