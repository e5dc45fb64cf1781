"""Skip-thought's decoders, and the expansion of its vocabulary."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from skipvec.neural.layers import Network, is_inside
from skipvec.neural.running_text import END_ID, Triples
from skipvec.neural.sentences import Indices
from skipvec.neural.training import Learner
from skipvec.text.tokenizer import TokenizerFunction
from skipvec.vectors.word_vectors import WordVectors

_TYPICAL_VALUE = 0.3
_DECODER_STATE = 128


class _Decoder(nn.Module):
    """Sees the thought at every step, in its input and its output. It is narrow, so that it has to rely on that."""

    def __init__(self, dim: int, hidden: int) -> None:
        super().__init__()
        self.recurrence, self.widening = nn.GRU(dim, _DECODER_STATE), nn.Linear(_DECODER_STATE, dim)
        self.conditions = nn.Linear(hidden, _DECODER_STATE + 2 * dim)

    def forward(self, thought: Tensor, words: PackedSequence) -> Tensor:
        """After each word, a vector to compare with those of the words that may follow."""
        dim = words.data.shape[1]
        start, at_each_step = self.conditions(thought).split([_DECODER_STATE, 2 * dim], dim=1)
        owners = torch.cat([words.sorted_indices[:size] for size in words.batch_sizes.tolist()])  # type: ignore[index]
        to_input, to_output = at_each_step.index_select(0, owners).chunk(2, dim=1)
        states, _ = self.recurrence(words._replace(data=words.data + to_input), start.tanh()[None])
        predicted: Tensor = self.widening(states.data) + to_output
        return predicted


class _Decoders(nn.Module):
    """For the sentence before and the sentence after, with one output layer."""

    def __init__(self, dim: int, hidden: int, table: Tensor) -> None:
        super().__init__()
        self.before, self.after = _Decoder(dim, hidden), _Decoder(dim, hidden)
        self.output = nn.Parameter(table / 4)

    def forward(self, thought: Tensor, inputs: list[PackedSequence], candidates: Tensor) -> Tensor:
        """A score for each of the candidate words, after each word of both inputs."""
        predicted = torch.cat([self.before(thought, inputs[0]), self.after(thought, inputs[1])])
        return functional.linear(predicted, functional.embedding(candidates, self.output))


class ThoughtLearner(Learner):
    """Each half of the network has word vectors and decoders of its own, as if it were trained alone.

    A batch's softmax is over the words that it has to predict, corrected for their chance of being in a batch. That
    estimates the softmax over the whole vocabulary at a small part of its cost.
    """

    network_rate = 0.25  # at the full rate, held-out questions were classified no better than without training

    def __init__(
        self, network: Network, triples: Triples, dim: int, vectors: WordVectors | None, tokenizer: TokenizerFunction
    ) -> None:
        super().__init__()
        self.network, self._triples, self._vectors, self._tokenizer = network, triples, vectors, tokenizer
        self.sentences, self.given_for_validation = triples.sentences, triples.given_for_validation
        self.lengths = triples.sentences.lengths[triples.centres]
        self._shares = np.maximum(triples.counts, 1) / triples.counts.sum()
        table = _TYPICAL_VALUE * torch.randn(len(triples.words), dim)
        if vectors is not None:
            self._shared = [at for at, word in enumerate(triples.words) if vectors._known_form(word) is not None]
            if len(self._shared) < 2:
                raise ValueError("the vectors have none of the text's words; check that both are tokenised alike")
            self._given = vectors[[vectors._known_form(triples.words[at]) or "" for at in self._shared]]
            centred = torch.from_numpy(self._given - self._given.mean(axis=0))
            table[self._shared] = centred * (_TYPICAL_VALUE / centred.std().clamp(min=1e-12))
        halves = list(network.children())
        self.table = nn.Parameter(table.repeat(1, len(halves)))
        self.decoders = nn.ModuleList(_Decoders(dim, network.dim // len(halves), table) for _ in halves)

    def held_out(self, share: float, generator: np.random.Generator) -> NDArray[np.bool_]:
        """The end of the text, since triples that are drawn at random would share sentences with training."""
        return np.sort(super().held_out(share, generator))

    def loss(self, examples: Indices, generator: np.random.Generator | None) -> Tensor:
        """For each predicted word."""
        centres = self._triples.centres[examples]
        words = np.union1d(self.sentences.words_in(np.r_[centres - 1, centres, centres + 1]), END_ID)
        places = torch.from_numpy(words).to(self.device)
        centre, lengths = self.sentences.batch(centres, self.device)
        read, wanted = zip(*(self._neighbours(centres + offset) for offset in (-1, 1)), strict=True)
        candidates, targets = torch.unique(torch.cat(wanted), return_inverse=True)
        shares = self._shares[candidates.cpu().numpy()]
        prior = torch.from_numpy(np.log(shares / -np.expm1(-len(targets) * shares), dtype=np.float32)).to(self.device)

        losses = []
        tables = functional.embedding(places, self.table).chunk(len(self.decoders), dim=1)
        for half, decoders, table in zip(self.network.children(), self.decoders, tables, strict=True):
            thought = half(functional.embedding(torch.searchsorted(places, centre), table), lengths)
            inputs = [
                one._replace(data=functional.embedding(torch.searchsorted(places, one.data), table)) for one in read
            ]
            losses.append(functional.cross_entropy(decoders(thought, inputs, candidates) + prior, targets))
        return torch.stack(losses).mean()

    def _neighbours(self, which: Indices) -> tuple[PackedSequence, Tensor]:
        """What a decoder reads, which starts with the end mark, and what it must predict, which ends with it."""
        ids, lengths = self.sentences.batch(which, self.device)
        ids = ids.where(is_inside(ids, lengths)[..., 0], END_ID)
        read, wanted = (
            pack_padded_sequence(functional.pad(ids, padding, value=END_ID), lengths.cpu() + 1, enforce_sorted=False)
            for padding in ((0, 0, 1, 0), (0, 0, 0, 1))
        )
        return read, wanted.data

    def word_vectors(self) -> WordVectors:
        """The learnt ones, and the given vectors' other words by least squares on the words that both have."""
        words, table = self._triples.words, self.table.detach().cpu().numpy().copy()
        if self._vectors is not None:
            with_intercept = np.c_[self._given, np.ones(len(self._given))]
            mapping = np.linalg.lstsq(with_intercept, table[self._shared], rcond=None)[0].astype(np.float32)
            known = set(words)
            others = [row for row, word in enumerate(self._vectors.words) if word not in known]
            words = [*words, *(self._vectors.words[row] for row in others)]
            table = np.vstack([table, self._vectors.matrix[others] @ mapping[:-1] + mapping[-1]])
        return WordVectors._of(words, table, None, self._tokenizer)
