"""Made-up tasks in which every text is distinct."""

import random

import skipvec

TOPICS = {"sport": "ball goal team match", "food": "soup bread salt cook", "space": "moon star orbit rocket"}
FILLERS = ["the", "a", "of", "and", "very", "some", "new", "old"]
WORDS = [*FILLERS, *" ".join(TOPICS.values()).split()]


def labelled(count, classes=2, seed=0):
    generator = random.Random(seed)
    labels = [list(TOPICS)[number % classes] for number in range(count)]
    return [
        {"text": " ".join([*generator.choices([*TOPICS[label].split(), *WORDS], k=7), f"n{seed}x{at}"]), "label": label}
        for at, label in enumerate(labels)
    ]


def scored(count, seed=0):
    generator = random.Random(seed)
    rows = []
    for at in range(count):
        first, shared = generator.sample(WORDS, 5), generator.randrange(6)
        second = first[:shared] + generator.sample(WORDS, 5 - shared)
        texts = {"sentence1": " ".join([*first, f"a{seed}x{at}"]), "sentence2": " ".join([*second, f"b{seed}x{at}"])}
        rows.append({**texts, "score": shared, "label": int(shared > 2)})
    return rows


def random_average(weighting="mean"):
    return skipvec.AverageEncoder(skipvec.WordVectors.random(WORDS, 12, random_state=0), weighting)


def all_kinds(count):
    return [
        skipvec.Task.classification(labelled(count), name="two"),
        skipvec.Task.classification(labelled(count, 3), labelled(count, 3, 1), name="three"),
        skipvec.Task.similarity(scored(count), scored(count, 1), scored(count, 2), name="split"),
        skipvec.Task.similarity(scored(count, 3), name="unsplit"),
        skipvec.Task.classification(scored(count), scored(count, 1), text=["sentence1", "sentence2"], name="pairs"),
    ]
