"""The losses as formulas, and plain SGD."""

from collections import Counter

import numpy as np


def prediction_loss(hidden, outputs, target, negatives):
    """Negatives that equal the target are left out."""
    others = [word for word in negatives if word != target]
    return np.logaddexp(0, -outputs[target] @ hidden) + np.logaddexp(0, outputs[others] @ hidden).sum()


def numerical_gradient(loss, array):
    gradient = np.zeros_like(array)
    for at in np.ndindex(array.shape):
        value = array[at]
        array[at] = value + 1e-6
        above = loss()
        array[at] = value - 1e-6
        gradient[at] = (above - loss()) / 2e-6
        array[at] = value
    return gradient


def skipgram_losses(sentences, dim, window, negative, epochs, rate):
    """Each epoch's mean loss, updating after every single pair."""
    generator = np.random.default_rng(0)
    counts = Counter(word for sentence in sentences for word in sentence)
    ids = {word: number for number, word in enumerate(counts)}
    noise = np.array(list(counts.values())) ** 0.75
    inputs, outputs = generator.uniform(-1 / dim, 1 / dim, (len(ids), dim)), np.zeros((len(ids), dim))
    losses = []
    for epoch in range(epochs):
        pair_losses = []
        for number, sentence in enumerate(sentences):
            step = rate * (1 - (epoch + number / len(sentences)) / epochs)
            for at, centre in enumerate(ids[word] for word in sentence):
                reach = generator.integers(1, window + 1)
                context = sentence[max(0, at - reach) : at] + sentence[at + 1 : at + 1 + reach]
                for word, drawn in zip(
                    context, generator.choice(len(ids), (len(context), negative), p=noise / noise.sum()), strict=True
                ):
                    hidden, rows = inputs[ids[word]].copy(), np.array([centre, *drawn[drawn != centre]])
                    pair_losses.append(prediction_loss(hidden, outputs, centre, drawn))
                    errors = step * ((rows == centre) - 1 / (1 + np.exp(-outputs[rows] @ hidden)))
                    inputs[ids[word]] += errors @ outputs[rows]
                    np.add.at(outputs, rows, np.outer(errors, hidden))
        losses.append(np.mean(pair_losses))
    return losses


def cooccurrences(sentences, window):
    cells = Counter()
    for sentence in sentences:
        for at, word in enumerate(sentence):
            for distance, other in enumerate(sentence[at + 1 : at + 1 + window], 1):
                cells[word, other] += 1 / distance
                cells[other, word] += 1 / distance
    return cells
