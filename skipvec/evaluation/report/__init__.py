"""Results as rows, tables, figures and files."""
