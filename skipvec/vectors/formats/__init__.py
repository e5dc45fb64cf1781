"""Other tools' vector files: word2vec text and binary, GloVe text, and fastText."""
