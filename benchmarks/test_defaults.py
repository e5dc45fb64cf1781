"""The quality of each default beside its usual alternative, from one seed. Only the scores matter here."""

import pytest
from sklearn.linear_model import LogisticRegression

import skipvec


def named(value):
    return " ".join(f"{name}={value[name]}" for name in value) or "unchanged" if isinstance(value, dict) else value


@pytest.mark.parametrize(
    ("model", "change"),
    [
        ("Word2Vec", {}),
        ("Word2Vec", {"learning_rate": 0.025}),
        ("Word2Vec", {"subsample": 1e-3}),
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


@pytest.mark.parametrize("change", [{}, {"mode": "dm"}, {"learning_rate": 0.025}, {"epochs": 10}], ids=named)
def test_doc2vec_defaults(race, imdb, change):
    """Within IMDB's training split."""
    texts, labels = imdb["train"]
    vectors = race.ours(
        lambda: skipvec.Doc2Vec(random_state=0, **change).fit(texts[:18_000]).transform(texts), rounds=1
    )
    classifier = LogisticRegression(max_iter=1000).fit(vectors[:18_000], labels[:18_000])
    race.note(accuracy=round(classifier.score(vectors[18_000:], labels[18_000:]), 4))
