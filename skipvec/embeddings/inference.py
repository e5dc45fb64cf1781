"""The trained part of a `Doc2Vec`. It needs no scikit-learn, so a command that applies one starts quickly."""

import dataclasses
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.embeddings.reading import check_whole_windows, encode_for_model
from skipvec.embeddings.schedule import LAST_RATE_SHARE
from skipvec.embeddings.state import TrainedState
from skipvec.embeddings.tags import Tags
from skipvec.embeddings.weights import padded_copy, zero_weights
from skipvec.runtime.arguments import thread_count, whole_number
from skipvec.runtime.interrupts import interruptible
from skipvec.runtime.progress import Progress
from skipvec.runtime.resources import HasResources, Resources, UsesResources
from skipvec.storage.folder import NEEDS_FORMAT, Stored
from skipvec.storage.storable import Storable
from skipvec.text.blocks import Encoded
from skipvec.text.corpus import Corpus, Source, as_documents
from skipvec.text.encoded import ReadSettings
from skipvec.text.tokenizer import TokenizerFunction


@dataclasses.dataclass(frozen=True, eq=False)
class Inferrer(Storable, UsesResources):
    """Turns texts into vectors. It is stored as a Doc2Vec."""

    fitted: TrainedState
    resources: HasResources = dataclasses.field(default_factory=Resources)

    def transform(self, texts: Source, epochs: int | None = None) -> NDArray[np.float32]:
        """A row for each document, after so many passes over it, or else as many as in training."""
        fitted, given, corpus = self.fitted, self.resources, as_documents(texts)
        reading = ReadSettings.of(fitted.vectors.tokenizer, given.n_jobs, given.temp_dir, given.progress)
        text = encode_for_model(corpus, reading, lambda *_: fitted.vocabulary, fitted, takes_tags=True).text
        check_lengths(fitted.settings, corpus, text)
        return self.infer(text, epochs)

    def infer(self, text: Encoded, epochs: int | None = None) -> NDArray[np.float32]:
        """The same from the ids of the model's words."""
        fitted, settings, threads = self.fitted, self.fitted.settings, thread_count(self.resources.n_jobs)
        epochs = fitted.schedule.epochs if epochs is None else whole_number("epochs", epochs, 1, 1 << 20)
        documents = zero_weights(len(text.document_ends), settings["dim"])
        rates = (settings["learning_rate"], settings["learning_rate"] * LAST_RATE_SHARE)
        with Progress("Inferring", len(documents), "documents", enabled=self.resources.progress) as bar:
            seed = fitted.seed % (1 << 64)
            fitted.cached("frozen", _frozen_model).infer(
                text.ids, text.document_ends, documents, epochs, rates, seed, threads, bar.update
            )
        return interruptible(lambda: np.ascontiguousarray(documents[:, : settings["dim"]]), documents.size)

    @property
    def _kind(self) -> str:
        return "Doc2Vec"

    def _stored(self) -> Stored:
        """In format 1, a document's vector is the row of its number."""
        stored = self.fitted.stored(has_word_vectors=objective_of(self.fitted.settings) != _core.Objective.DBOW)
        return {**stored, NEEDS_FORMAT: 1 if Tags.among(self.fitted.weights).rows is None else 2}

    @classmethod
    def _restore(cls, stored: Stored, tokenizer: TokenizerFunction | None) -> Self:
        if stored["weights"]["output"].shape != stored["vectors"]["matrix"].shape:
            raise TypeError("the output weights do not fit the vectors")
        Tags.among(stored["weights"]).check(len(stored["weights"]["documents"]))
        return cls(TrainedState.restored(stored, tokenizer))


def objective_of(settings: dict[str, Any]) -> _core.Objective:
    if settings["mode"] == "dm":
        return _core.Objective.DM
    return _core.Objective.DBOW_WORDS if settings["train_words"] else _core.Objective.DBOW


def check_lengths(settings: dict[str, Any], corpus: Corpus, text: Encoded) -> None:
    if settings["window"] is None and objective_of(settings) != _core.Objective.DBOW:
        check_whole_windows(corpus, text.document_ends, "document")


def _frozen_model(fitted: TrainedState) -> _core.WindowModel:
    counts = fitted.vocabulary.counts()
    if counts.min() < 1:
        raise ValueError("the model's file is damaged: a word has no count; copy or save the model again")
    sampling: dict[str, Any] = {
        name: fitted.settings[name] or 0 for name in ("window", "negative", "negative_power", "dim")
    }
    weights = padded_copy(fitted.vectors.matrix), padded_copy(fitted.weights["output"])
    sampling["subsample"] = fitted.schedule.subsample
    return _core.WindowModel(objective_of(fitted.settings), *weights, counts, **sampling)
