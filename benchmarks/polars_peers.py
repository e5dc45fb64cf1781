"""Coverage and counts as a careful user of Polars would write them. Its own file, so a script imports no more."""

from itertools import combinations

import polars as pl


def gap_patterns(n, k):
    return [(0, *rest) for rest in combinations(range(1, n + k), n - 1)]


def words_of(source):
    """The line and word of each whitespace token, from a path or a list of strings or of token lists."""
    if isinstance(source, list):
        lines = pl.LazyFrame({"word": source}).with_row_index("line")
        if not isinstance(source[0], str):
            return lines.explode("word").drop_nulls()
    else:
        options = {"has_header": False, "separator": "\x01", "quote_char": None, "row_index_name": "line"}
        lines = pl.scan_csv(source, schema={"word": pl.String}, **options)
    return lines.with_columns(pl.col("word").str.split(" ")).explode("word").drop_nulls()


def grams_of(ids, pattern, size):
    """Each gram of the pattern as one integer."""
    key = sum(pl.col("id").shift(-offset).cast(pl.UInt64) * size**place for place, offset in enumerate(pattern))
    return ids.lazy().select(key=pl.when(pl.col("line") == pl.col("line").shift(-pattern[-1])).then(key)).drop_nulls()


def coverage(train, test, k, n):
    """Occurrences covered at each skip: integer ids, and one semi-join for each gap pattern."""
    test_words = words_of(test).collect()
    vocabulary = pl.Enum(test_words["word"].unique())
    size = len(vocabulary.categories)
    as_ids = pl.col("word").cast(vocabulary, strict=False).to_physical().alias("id")
    train_ids = words_of(train).select("line", as_ids).collect(engine="streaming")
    left = grams_of(test_words.select("line", as_ids), range(n), size).group_by("key").len().collect()
    total, covered = left["len"].sum(), []
    for skip in range(k + 1):
        for pattern in (pattern for pattern in gap_patterns(n, k) if pattern[-1] == n - 1 + skip):
            found = (
                grams_of(train_ids, pattern, size).join(left.lazy(), on="key", how="semi").collect(engine="streaming")
            )
            left = left.join(found.unique(), on="key", how="anti")
        covered.append(total - left["len"].sum())
    return covered


def ids_of(path):
    """The line and id of each word, and the number of ids."""
    ids = (
        words_of(path).select("line", id=pl.col("word").cast(pl.Categorical).to_physical()).collect(engine="streaming")
    )
    return ids, ids["id"].max() + 1


def counts(path, n, k):
    """The number of distinct grams, the sum of their counts, and that of their squares."""
    ids, size = ids_of(path)
    grams = pl.concat([grams_of(ids, pattern, size) for pattern in gap_patterns(n, k)])
    counts = grams.group_by("key").len().collect(engine="streaming")["len"].cast(pl.Int64)
    return len(counts), counts.sum(), (counts * counts).sum()
