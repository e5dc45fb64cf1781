"""The quality of the defaults beside their alternatives. Only the scores matter here."""

import functools
import itertools

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

import skipvec
from benchmarks.test_classifiers import newsgroups


def named(value):
    return " ".join(f"{name}={value[name]}" for name in value) or "unchanged" if isinstance(value, dict) else value


@pytest.mark.parametrize(
    ("model", "change"),
    [
        ("Word2Vec", {}),
        ("Word2Vec", {"learning_rate": 0.025}),
        ("FastText", {}),
        ("FastText", {"negative_power": 0.75}),
        ("GloVe", {}),
        ("GloVe", {"window": 10}),
        ("GloVe", {"x_max": 100}),
    ],
    ids=named,
)
def test_word_vector_defaults(race, quality, wikipedia, model, change):
    trainer = getattr(skipvec, model)(tokenizer="whitespace", random_state=0, **change)
    quality("skipvec", race.ours(lambda: trainer.fit(wikipedia).vectors_, rounds=1))


@pytest.mark.parametrize("change", [{}, {"mode": "dm"}, {"learning_rate": 0.025}], ids=named)
def test_doc2vec_defaults(race, imdb, change):
    """Within IMDB's training split."""
    texts, labels = imdb["train"]
    vectors = race.ours(
        lambda: skipvec.Doc2Vec(random_state=0, **change).fit(texts[:18_000]).transform(texts), rounds=1
    )
    classifier = LogisticRegression(max_iter=1000).fit(vectors[:18_000], labels[:18_000])
    race.note(accuracy=round(classifier.score(vectors[18_000:], labels[18_000:]), 4))


# Texts that had no part in the rules for word vectors, with the share of them to use, the grid's epochs, and the seeds.
TEXTS = {
    "50k words": (["news-reuters"], 0.0115, (10, 30, 90), 3),
    "800k words": (["news-bbc"], 1, (7, 20, 50), 3),
    "4M words": (["news-reuters"], 1, (5, 20), 1),
    "50M words": (["news-us", "novels", "reviews-movies", "news-reuters", "wikipedia"], 0.89, (10,), 1),
}
MODELS = {
    "skipgram": skipvec.Word2Vec,
    "cbow": functools.partial(skipvec.Word2Vec, "cbow"),
    "subwords": skipvec.FastText,
    "glove": skipvec.GloVe,
}


def human_score(vectors, data):
    """The mean of SimLex-999 and Rare Words, by their known pairs."""
    scores = [vectors.score_similarity(data / "words" / name) for name in ("SimLex-999/SimLex-999.txt", "rw/rw.txt")]
    return np.average([score.spearman for score in scores], weights=[score.used for score in scores])


@functools.cache
def published_glove(data):
    return skipvec.WordVectors.load(data / "vectors/glove.6B.50d.top50k.txt.xz")


def agreement_with_glove(vectors, data):
    """For a text that knows too few rated pairs: the correlation with published GloVe's cosines, over each word's
    nearest there and a random other."""
    glove = published_glove(data)
    words = [word for word in vectors.words if word in glove]
    nearest = [found[0][0] for found in glove.most_similar(words, 1, among=words)]
    pairs = words * 2, nearest + np.random.default_rng(0).permutation(words).tolist()
    first, second = zip(*((a, b) for a, b in zip(*pairs, strict=True) if a != b), strict=True)
    return spearmanr(vectors.similarity(first, second), glove.similarity(first, second))[0]


def against_grid(race, make, grid, score, seeds):
    """score(model) fits and scores it."""

    def mean_score(**settings):
        return round(float(np.mean([score(make(random_state=seed, **settings)) for seed in range(seeds)])), 3)

    automatic = race.ours(mean_score, rounds=1)
    scores = {named(settings): mean_score(**settings) for settings in grid}
    best = max(scores, key=scores.get)
    race.note(automatic=automatic, best=scores[best], at=best, worst=min(scores.values()))


def grid_of(epochs, subsamples):
    return [{"epochs": count, "subsample": share} for count, share in itertools.product(epochs, subsamples)]


@pytest.mark.parametrize("size", TEXTS)
@pytest.mark.parametrize("model", MODELS)
def test_words_against_a_grid(race, data, raw_text, model, size):
    """The automatic epochs and subsampling beside the best and the worst of a grid."""
    names, share, epochs, seeds = TEXTS[size]
    text = raw_text(*names).read_text()
    lines = text[: int(share * len(text))].splitlines()
    if model == "glove":
        grid = [{"epochs": 2 * count} for count in epochs]
    else:
        grid = grid_of(epochs, [1e-4, 1e-3] if "k words" in size else [1e-4])
    make = functools.partial(MODELS[model], **({} if model == "glove" else {"deterministic": False}))
    score = agreement_with_glove if size == "50k words" else human_score
    against_grid(race, make, grid, lambda trainer: score(trainer.fit(lines).vectors_, data), seeds)


# Which posts, the seeds, and the grid. The last also trains on other texts, which are not scored.
DOCUMENTS = {
    "60k words": (60, 3, grid_of((10, 30, 90), [1e-4, 1e-3])),
    "600k words": (6, 1, grid_of((10, 30, 90), [1e-4, 1e-3])),
    "4M words": (1, 1, grid_of((5, 15, 40), [1e-4])),
    "50M words": (1, 1, grid_of((15,), [1e-4])),
}


@pytest.mark.parametrize("size", DOCUMENTS)
@pytest.mark.parametrize("mode", ["dbow", "dm"])
def test_documents_against_a_grid(race, data, raw_text, mode, size):
    """The same for posts of 20 Newsgroups, by the share of a post's five nearest that are of its group."""
    step, seeds, grid = DOCUMENTS[size]
    texts, groups = (column[::step] for column in newsgroups(data)[0])
    posts = list(range(len(texts)))
    if size == "50M words":
        texts += skipvec.Corpus(raw_text("news-us", "reviews-movies", "news-reuters", "wikipedia"), document="block")

    def score(trainer):
        nearest = trainer.fit(texts).tag_vectors_.most_similar(posts, 5, among=posts)
        return np.mean([groups[other] == groups[own] for own, found in enumerate(nearest) for other, _ in found])

    against_grid(race, functools.partial(skipvec.Doc2Vec, mode, deterministic=False), grid, score, seeds)
