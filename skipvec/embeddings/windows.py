"""What Word2Vec, FastText and Doc2Vec share: learning from windows with negative sampling."""

import abc
import contextlib
import dataclasses
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from skipvec import _core
from skipvec.embeddings.gensim_names import FIT_KEYWORDS
from skipvec.embeddings.life_cycle import Callback, Checkpoint, divergence
from skipvec.embeddings.model import EmbeddingModel, Job, Trainer
from skipvec.embeddings.schedule import LAST_RATE_SHARE, NEEDS, Schedule, subsample_for
from skipvec.embeddings.state import Arrays
from skipvec.embeddings.weights import packed_in_place, random_weights, zero_weights
from skipvec.runtime.arguments import one_of, real_number, whole_number
from skipvec.runtime.interrupts import interruptible
from skipvec.text.corpus import Source
from skipvec.vectors.habits import gensim_keywords
from skipvec.vectors.word_vectors import WordVectors

MOST_NEGATIVES = 1000
# An untrained model loses ln 2 on each output. Ten times that, over a whole epoch, is past recovery.
_DIVERGED_LOSS_FOR_EACH_OUTPUT = 10 * math.log(2)


class WindowModel(EmbeddingModel):
    """A model that `WindowTrainer` trains."""

    mode: str
    negative: int
    negative_power: float
    subsample: float | str
    deterministic: bool | None
    _modes: ClassVar[tuple[str, ...]]

    if not TYPE_CHECKING:  # which would then allow any name

        def __getattr__(self, name):
            if name in self._gensim_attributes and (slip := self._text_as_mode()):
                raise AttributeError(f"{slip}; and in place of gensim's {name}, {self._gensim_attributes[name]}")
            return super().__getattr__(name)

    @property
    def subsample_(self) -> float:
        """The subsampling of the last fit, as given or as chosen for its text."""
        return self._fitted.schedule.subsample

    def _text_as_mode(self) -> str | None:
        """What to say if the constructor was given the text, as gensim's is."""
        if isinstance(self.mode, int | None) or (isinstance(self.mode, str) and set(self.mode).isdisjoint("./")):
            return None
        name, modes = type(self).__name__, " or ".join(map(repr, self._modes))
        return f"the first argument of {name} is mode, {modes}, not the text as in gensim; use {name}().fit(sentences)"

    def _why_untrained(self) -> str:
        return self._text_as_mode() or super()._why_untrained()

    def _check_settings(self) -> None:
        if slip := self._text_as_mode():
            raise TypeError(slip)
        one_of("mode", self.mode, self._modes)
        super()._check_settings()
        whole_number("negative", self.negative, 1, MOST_NEGATIVES)
        real_number("negative_power", self.negative_power, -2, 2)
        if self.subsample != "auto":
            real_number("subsample", self.subsample, 0, 1)
        one_of("deterministic", self.deterministic, (True, False, None))

    def _schedule(self, counts: NDArray[np.int64], documents: int) -> Schedule:
        return Schedule(
            NEEDS[self.mode].epochs(counts, documents) if self.epochs == "auto" else int(self.epochs),
            subsample_for(counts) if self.subsample == "auto" else float(self.subsample),
            self.random_state is not None if self.deterministic is None else bool(self.deterministic),
        )

    def _trainer(self, job: Job) -> contextlib.AbstractContextManager[Trainer]:
        return contextlib.nullcontext(interruptible(lambda: self._new_trainer(job), job.size(self.dim)))

    @abc.abstractmethod
    def _new_trainer(self, job: Job) -> WindowTrainer: ...


class GrowingModel(WindowModel):
    """A model that can go on learning from new text."""

    @gensim_keywords(FIT_KEYWORDS)
    def partial_fit(
        self, source: Source, y: object = None, *, callback: Callback = None, checkpoint: Checkpoint = None
    ) -> Self:
        """Train for `epochs` more on new text, with the learning rate starting afresh.

        Words that occur `min_count` times in it join the vocabulary, as far as `max_words` allows, and counts add up.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(source, callback=callback, checkpoint=checkpoint)
        previous = self._fitted
        free = (
            "epochs",
            "learning_rate",
            "min_count",
            "max_words",
            "window",
            "negative",
            "negative_power",
            "subsample",
            "random_state",
            "deterministic",
        )
        self._validate(checkpoint, unchanged_but=free)

        def add_words(seen: _core.Vocabulary, least: int) -> _core.Vocabulary:
            words, counts = seen.words(), seen.counts()
            is_new = previous.vocabulary.ids_of(seen) == _core.ABSENT
            candidates = np.flatnonzero(is_new)
            room = max(0, (self.max_words or _core.ABSENT) - len(previous.vectors))
            merged = _core.Vocabulary([words[at] for at in candidates], counts[candidates]).sorted(least, room)
            merged.absorb(_core.Vocabulary([words[at] for at in np.flatnonzero(~is_new)], counts[~is_new]))
            merged.absorb(previous.vocabulary)
            return merged.sorted()

        job = self._read(source, add_words, previous.seed, previous)
        job = dataclasses.replace(job, seed=job.seed_for("more text"))
        return self._follow(self._epochs(job, []), callback, checkpoint)


class WindowTrainer:
    """Trains one input row for each word. Subclasses add rows for subwords or documents."""

    def __init__(self, model: WindowModel, job: Job, objective: _core.Objective, extra_rows: int = 0) -> None:
        self.model, self.job, self.dim = model, job, model.dim
        self.input = random_weights(len(job.words) + extra_rows, self.dim, job.seed_for("input"), job.reading.threads)
        self.output = zero_weights(len(job.words), self.dim)
        self.ends = job.text.sentence_ends
        self.documents: NDArray[np.float32] | None = None
        if job.previous is not None:
            here, there = job.rows_in(job.previous.vectors)
            self.input[here, : self.dim] = job.previous.vectors._own_rows[there]
            self.output[here, : self.dim] = job.previous.weights["output"][there]
        elif model.initial_vectors is not None:
            here, vectors = job.starting_vectors(model.initial_vectors)
            self.input[here, : self.dim] = vectors
        self.native = _core.WindowModel(
            objective,
            self.input,
            self.output,
            job.counts,
            model.window or 0,
            model.negative,
            job.schedule.subsample,
            model.negative_power,
            self.dim,
        )

    def run_epoch(self, epoch: int, report: Callable[[float], None]) -> float:
        model, job = self.model, self.job
        epochs, _, in_lanes = job.schedule
        first, last = (model.learning_rate * (1 - (1 - LAST_RATE_SHARE) * done / epochs) for done in (epoch, epoch + 1))
        seed = job.seed_for("epoch", epoch)
        total, predictions = self.native.train(
            job.text.ids, self.ends, self.documents, (first, last), seed, job.reading.threads, report, in_lanes
        )
        if not total <= _DIVERGED_LOSS_FOR_EACH_OUTPUT * (1 + model.negative) * predictions:
            raise divergence(model.learning_rate)
        return total / predictions if predictions else math.nan

    def snapshot(self, *, final: bool) -> tuple[WordVectors, Arrays]:
        words = self.keep(self.input[: len(self.job.words)], final=final)
        return self.job.vectors(words), {"output": self.keep(self.output, final=final)}

    def keep(self, weights: NDArray[np.float32], *, final: bool) -> NDArray[np.float32]:
        """The weights without their padding, once they are known to be finite. `final` spoils the original."""
        if weights.size and not math.isfinite(float(weights.max()) - float(weights.min())):
            raise divergence(self.model.learning_rate)
        return packed_in_place(weights, self.dim) if final else weights[:, : self.dim].copy()
