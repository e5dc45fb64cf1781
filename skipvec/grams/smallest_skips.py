"""One pass over training text that finds the smallest skip of each target."""

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.grams import targets as gram_targets
from skipvec.text.blocks import Block, BlockReader, Encoded
from skipvec.text.corpus import Corpus
from skipvec.text.encoded import Reading, join
from skipvec.text.scan import Place, scan_blocks


def smallest_skips(
    train: Corpus, reading: Reading, vocabulary: _core.Vocabulary, targets: gram_targets.Targets, k: int
) -> tuple[NDArray[np.uint8], int]:
    """The skip of each target, or `_core.UNCOVERED`, and the number of training words."""
    scan = _core.CoverageScan(targets.index, k)
    seams: dict[Place, Encoded] = {}
    word_counts: list[int] = []

    def handle(place: Place, block: Block) -> None:
        encoded = block.encode(vocabulary)
        scan.scan(encoded.ids, encoded.sentence_ends)
        seams[place] = _edges(encoded, targets.n + k - 1)
        word_counts.append(len(encoded.ids))

    reader = BlockReader(train, reading.tokenizer, gram_targets.block_bytes(targets.n, k))
    scan_blocks(reader, lambda: handle, reading.threads, "Scanning", progress=reading.progress)
    joined = join((seams[place] for place in sorted(seams)), reading.temp_dir)
    scan.scan(joined.ids, joined.sentence_ends)
    return scan.smallest_skips(), sum(word_counts)


def _edges(block: Encoded, reach: int) -> Encoded:
    """The words at a block's two ends that a gram could share with its neighbours, with a sentence end between."""
    ids, ends = block.ids, block.sentence_ends
    if not len(ends) and len(ids) <= 2 * reach:
        return Encoded(ids.copy(), ends.copy(), ends.copy())
    head = ids[: min(reach, ends[0]) if len(ends) else reach]
    tail = ids[max(len(ids) - reach, ends[-1] if len(ends) else 0) :]
    return Encoded(np.concatenate([head, tail]), np.array([len(head)]), np.empty(0, np.int64))
