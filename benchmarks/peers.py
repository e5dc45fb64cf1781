"""Skip-gram statistics as a careful user of other tools would write them."""

from itertools import combinations

import nltk
import polars as pl


def gap_patterns(n, k):
    return [(0, *rest) for rest in combinations(range(1, n + k), n - 1)]


def polars_words(path):
    """The line and word of each whitespace token."""
    lines = pl.scan_csv(
        path, has_header=False, separator="\x01", quote_char=None, schema={"word": pl.String}, row_index_name="line"
    )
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
