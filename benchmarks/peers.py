"""The same work as a careful user of other tools would write it."""

import os
import subprocess

import duckdb
import nltk
import polars as pl

from benchmarks.conftest import THREADS
from benchmarks.polars_peers import gap_patterns, grams_of, ids_of

STANFORD_GLOVE = os.environ.get("STANFORD_GLOVE")  # the folder of that project's four programs


def nltk_coverage(train, test, k, n):
    """Occurrences covered at skip k alone."""
    with open(test) as lines:
        grams = [gram for line in lines for gram in nltk.ngrams(line.split(), n)]
    missing = set(grams)
    with open(train) as lines:
        for line in lines:
            missing.difference_update(nltk.skipgrams(line.split(), n, k))
    return sum(gram not in missing for gram in grams)


def contaminated(train, texts, n):
    """For each text, whether one of its n-grams is in a line of `train`."""
    grams = [set(nltk.ngrams(text.split(), n)) for text in texts]
    missing = set().union(*grams)
    with open(train) as lines:
        for words in map(str.split, lines):
            missing.difference_update(zip(*(words[start:] for start in range(n)), strict=False))
    return [not found <= missing for found in grams]


def duckdb_counts(path, n, k):
    """As `polars_peers.counts`. Polars supplies the integer keys, faster than DuckDB's window functions would."""
    ids, size = ids_of(path)
    grams = pl.concat([grams_of(ids, pattern, size) for pattern in gap_patterns(n, k)]).collect().to_arrow()
    with duckdb.connect(config={"threads": pl.thread_pool_size()}) as database:
        database.register("grams", grams)
        return database.sql(
            "select count(*), sum(c), sum(c * c) from (select count(*) c from grams group by key)"
        ).fetchall()[0]


def stanford_glove(path, folder, dim, epochs, min_count, as_text=True):
    """Counts words and pairs within 10 words, shuffles and trains. Returns the file of vectors."""

    def stage(program, options, source, result):
        command = [os.path.join(STANFORD_GLOVE, program), "-verbose", "0", *options.split()]
        with open(source, "rb") as given, open(folder / result, "wb") as written:
            subprocess.run(command, stdin=given, stdout=written, stderr=subprocess.DEVNULL, cwd=folder, check=True)

    settings = f"-threads {THREADS} -x-max 10 -iter {epochs} -vector-size {dim} -binary {int(not as_text)}"
    stage("vocab_count", f"-min-count {min_count}", path, "words")
    stage("cooccur", "-memory 4 -vocab-file words -window-size 10", path, "cells")
    stage("shuffle", "-memory 4", folder / "cells", "shuffled")
    stage("glove", f"-save-file vectors -input-file shuffled -vocab-file words {settings}", os.devnull, "log")
    return folder / ("vectors.txt" if as_text else "vectors.bin")
