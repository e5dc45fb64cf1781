import numpy as np
import pytest
import torch

import skipvec
from benchmarks.conftest import THREADS
from skipvec.evaluation import load_task
from skipvec.neural import GRAN, InferSent, Paragram, SkipThought
from skipvec.neural.sentences import Specials, embed
from skipvec.text.corpus import as_documents


@pytest.fixture(scope="module")
def sentences(data):
    """Questions, captions, news and reviews, shuffled."""
    texts = [text for name in ("trec", "stsb", "msrp", "cr") for text in load_task(name, data).texts[0] if text]
    return [texts[at] for at in np.random.default_rng(0).permutation(len(texts))[:8000]]


@pytest.mark.parametrize("kind", [Paragram, GRAN, InferSent, SkipThought])
def test_encoding(race, sentences, kind):
    vectors = skipvec.WordVectors.random(dict.fromkeys(skipvec.Tokenizer()(" ".join(sentences))), 300, random_state=0)
    some = sentences[:200] if kind is SkipThought else [(a, a, str(at % 2)) for at, a in enumerate(sentences[:200])]
    encoder = kind(vectors, epochs=1, n_jobs=THREADS).fit(some)

    def in_input_order(size):
        fitted, device = encoder._fitted, torch.device("cpu")
        specials = Specials(*fitted.details.get("specials", ()))
        reading = encoder._reading(fitted.tokenizer, fitted.split_unknown)
        text, _, table = embed(as_documents(sentences), fitted.vectors, specials, reading)
        rows = np.flatnonzero(text.lengths)
        batches = (text.batch(rows[start : start + size], device) for start in range(0, len(rows), size))
        network, table = encoder._network_on(device), torch.from_numpy(table)
        with torch.inference_mode():
            return torch.cat([network(torch.nn.functional.embedding(ids, table), lengths) for ids, lengths in batches])

    ours = race.ours(lambda: encoder.transform(sentences))
    for size in (32, 128):
        padded = race.peer(f"padded batches of {size}", lambda size=size: in_input_order(size))
    assert np.allclose(ours[ours.any(axis=1)], padded, atol=1e-4)
