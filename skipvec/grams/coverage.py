"""Coverage: the test text's n-grams are indexed, and the training text streams past them once."""

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.grams.coverage_result import Coverage, SkipCoverage
from skipvec.grams.limits import check_gram_shape, pattern_count
from skipvec.runtime.arguments import thread_count
from skipvec.runtime.progress import Progress
from skipvec.runtime.spool import TempDir
from skipvec.text.blocks import Block, BlockReader, Encoded
from skipvec.text.corpus import CHUNK_BYTES, Corpus, Source, as_corpus
from skipvec.text.encoded import Reading, encode_corpus, join
from skipvec.text.scan import Place, scan_blocks
from skipvec.text.tokenizer import TokenizerArgument, resolve_tokenizer

_PATTERN_BYTES_PER_BLOCK = 1 << 27  # many patterns call for small blocks, or Ctrl-C would have to wait


def coverage(
    train: Source,
    test: Source,
    k: int = 4,
    n: int = 3,
    *,
    tokenizer: TokenizerArgument = None,
    n_jobs: int | None = None,
    temp_dir: TempDir = None,
    progress: bool = True,
) -> Coverage:
    """The share of the test text's adjacent n-grams that occur among the training text's k-skip-n-grams.

    The result is exact and holds every skip from 0 to `k`. Memory depends on the test text alone.

    Args:
        train: A path, an iterable of documents, or a `Corpus`.
        test: The same.
        k: The most words skipped, summed over all gaps.
        n: Words in a gram.
        tokenizer: A `Tokenizer`, "whitespace", or a function from a `str` to tokens.
        n_jobs: Threads; all cores by default.
        temp_dir: Where a large test text is kept while it is in use.
        progress: Show progress if standard error is a terminal.
    """
    n, k = check_gram_shape(n, k)
    reading = Reading(resolve_tokenizer(tokenizer), thread_count(n_jobs), temp_dir, progress)
    train, test = as_corpus(train), as_corpus(test)
    vocabulary, test_text = encode_corpus(test, reading, lambda seen: seen.sorted())
    with Progress("Indexing", len(test_text.ids), "words", enabled=progress) as bar:
        index = _core.GramIndex(test_text.ids, test_text.sentence_ends, n, bar.update)
    if not len(index):
        raise ValueError(f"the test text ({test._name()}) has no sentence of {n} or more words; check it, or lower n")

    scan = _core.CoverageScan(index, k)
    train_words = _scan_training_text(train, reading, vocabulary, scan, n, k)
    if not train_words:
        raise ValueError(f"the training text ({train._name()}) has no words")
    return _summarise(index.gram_at(), scan.smallest_skips(), test_text, n, k, train_words)


def _scan_training_text(
    train: Corpus, reading: Reading, vocabulary: _core.Vocabulary, scan: _core.CoverageScan, n: int, k: int
) -> int:
    """Returns the number of words."""
    seams: dict[Place, Encoded] = {}
    word_counts: list[int] = []

    def handle(place: Place, block: Block) -> None:
        encoded = block.encode(vocabulary, grow=False)
        scan.scan(encoded.ids, encoded.sentence_ends)
        seams[place] = _edges(encoded, n + k - 1)
        word_counts.append(len(encoded.ids))

    reader = BlockReader(train, reading.tokenizer, min(CHUNK_BYTES, _PATTERN_BYTES_PER_BLOCK // pattern_count(n, k)))
    scan_blocks(reader, lambda: handle, reading.threads, "Scanning", progress=reading.progress)
    joined = join((seams[place] for place in sorted(seams)), reading.temp_dir)
    scan.scan(joined.ids, joined.sentence_ends)
    return sum(word_counts)


def _edges(block: Encoded, reach: int) -> Encoded:
    """The words at a block's two ends that a gram could share with its neighbours, with a sentence end between."""
    ids, ends = block.ids, block.sentence_ends
    if not len(ends) and len(ids) <= 2 * reach:
        return Encoded(ids.copy(), ends.copy(), ends.copy())
    head = ids[: min(reach, ends[0]) if len(ends) else reach]
    tail = ids[max(len(ids) - reach, ends[-1] if len(ends) else 0) :]
    return Encoded(np.concatenate([head, tail]), np.array([len(head)]), np.empty(0, np.int64))


def _summarise(
    gram_at: NDArray[np.uint32], skips: NDArray[np.uint8], test: Encoded, n: int, k: int, train_words: int
) -> Coverage:
    has_gram = gram_at != _core.ABSENT
    occurrences = np.bincount(skips[gram_at[has_gram]], minlength=k + 1).cumsum().tolist()
    types = np.bincount(skips, minlength=k + 1).cumsum().tolist()
    by_skip = tuple(
        SkipCoverage(skip, occurrences[skip], occurrences[-1], types[skip], types[-1]) for skip in range(k + 1)
    )
    starts = np.concatenate([[0], test.document_ends[:-1]])
    long_enough = np.logical_or.reduceat(has_gram, starts[starts < test.document_ends])
    return Coverage(
        **vars(by_skip[k]),
        n=n,
        by_skip=by_skip,
        train_words=train_words,
        documents=len(long_enough),
        short_documents=int((~long_enough).sum()),
    )
