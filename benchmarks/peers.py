"""The same work as a careful user of other tools would write it."""

from itertools import combinations

import duckdb
import nltk
import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

WORDS_AND_MARKS = r"[\w']+|[^\w\s]"  # nearly the tokens of SkipgramVectorizer


def gap_patterns(n, k):
    return [(0, *rest) for rest in combinations(range(1, n + k), n - 1)]


def polars_words(source):
    """The line and word of each whitespace token, from a path or a list of strings or of token lists."""
    if isinstance(source, list):
        lines = pl.LazyFrame({"word": source}).with_row_index("line")
        if not isinstance(source[0], str):
            return lines.explode("word").drop_nulls()
    else:
        options = {"has_header": False, "separator": "\x01", "quote_char": None, "row_index_name": "line"}
        lines = pl.scan_csv(source, schema={"word": pl.String}, **options)
    return lines.with_columns(pl.col("word").str.split(" ")).explode("word").drop_nulls()


def polars_grams(ids, pattern, size):
    """Each gram of the pattern as one integer."""
    key = sum(pl.col("id").shift(-offset).cast(pl.UInt64) * size**place for place, offset in enumerate(pattern))
    return ids.lazy().select(key=pl.when(pl.col("line") == pl.col("line").shift(-pattern[-1])).then(key)).drop_nulls()


def polars_coverage(train, test, k, n):
    """Occurrences covered at each skip: integer ids, and one semi-join for each gap pattern."""
    test_words = polars_words(test).collect()
    vocabulary = pl.Enum(test_words["word"].unique())
    size = len(vocabulary.categories)
    as_ids = pl.col("word").cast(vocabulary, strict=False).to_physical().alias("id")
    train_ids = polars_words(train).select("line", as_ids).collect(engine="streaming")
    left = polars_grams(test_words.select("line", as_ids), range(n), size).group_by("key").len().collect()
    total, covered = left["len"].sum(), []
    for skip in range(k + 1):
        for pattern in (pattern for pattern in gap_patterns(n, k) if pattern[-1] == n - 1 + skip):
            found = (
                polars_grams(train_ids, pattern, size)
                .join(left.lazy(), on="key", how="semi")
                .collect(engine="streaming")
            )
            left = left.join(found.unique(), on="key", how="anti")
        covered.append(total - left["len"].sum())
    return covered


def nltk_coverage(train, test, k, n):
    """Occurrences covered at skip k alone."""
    with open(test) as lines:
        grams = [gram for line in lines for gram in nltk.ngrams(line.split(), n)]
    missing = set(grams)
    with open(train) as lines:
        for line in lines:
            missing.difference_update(nltk.skipgrams(line.split(), n, k))
    return sum(gram not in missing for gram in grams)


def polars_ids(path):
    """The line and id of each word, and the number of ids."""
    ids = (
        polars_words(path)
        .select("line", id=pl.col("word").cast(pl.Categorical).to_physical())
        .collect(engine="streaming")
    )
    return ids, ids["id"].max() + 1


def polars_counts(path, n, k):
    """The number of distinct grams, the sum of their counts, and that of their squares."""
    ids, size = polars_ids(path)
    grams = pl.concat([polars_grams(ids, pattern, size) for pattern in gap_patterns(n, k)])
    counts = grams.group_by("key").len().collect(engine="streaming")["len"].cast(pl.Int64)
    return len(counts), counts.sum(), (counts * counts).sum()


def duckdb_counts(path, n, k):
    """The same. Polars supplies the integer keys, faster than DuckDB's window functions would."""
    ids, size = polars_ids(path)
    grams = pl.concat([polars_grams(ids, pattern, size) for pattern in gap_patterns(n, k)]).collect().to_arrow()
    with duckdb.connect(config={"threads": pl.thread_pool_size()}) as database:
        database.register("grams", grams)
        return database.sql(
            "select count(*), sum(c), sum(c * c) from (select count(*) c from grams group by key)"
        ).fetchall()[0]


def sklearn_nbsvm(train, labels, test):
    """Bigram NBSVM from scikit-learn's parts. Returns the predictions."""
    vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=WORDS_AND_MARKS)
    counts, classes = vectorizer.fit_transform(train), np.unique(labels)
    q, p = (1 + np.asarray(counts[np.array(labels) == label].sum(axis=0)).ravel() for label in classes)
    ratio = np.log(p / p.sum() / (q / q.sum()))
    svm = LinearSVC(dual=True, tol=0.1).fit(counts.multiply(ratio).tocsr(), labels)
    weights = ratio * (0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0])
    return classes[(vectorizer.transform(test) @ weights + 0.25 * svm.intercept_ > 0).astype(int)]
