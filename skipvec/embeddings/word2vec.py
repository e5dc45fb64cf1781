"""word2vec with negative sampling."""

import math
import os
import secrets
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from skipvec import _core
from skipvec.embeddings.weights import random_weights, zero_weights
from skipvec.runtime.arguments import one_of, real_number, thread_count, whole_number
from skipvec.runtime.progress import Progress
from skipvec.runtime.spool import TempDir
from skipvec.storage.folder import Stored, write_folder
from skipvec.text.corpus import Source, as_corpus
from skipvec.text.encoded import Reading, encode_corpus
from skipvec.text.tokenizer import TokenizerArgument, TokenizerFunction, resolve_tokenizer
from skipvec.vectors.word_vectors import WordVectors


class Word2Vec(BaseEstimator):
    def __init__(self, mode="skipgram", *, dim=100, window=5, negative=5, min_count=5, subsample=1e-4, epochs=5, learning_rate=0.05,
       tokenizer=None, n_jobs=None, random_state=None):
        vars(self).update({k:v for k,v in locals().items() if k!='self'})

    def fit(self, source):
        import time
        t=time.time()
        reading = Reading(resolve_tokenizer(self.tokenizer), thread_count(self.n_jobs), None, True)
        voc, text = encode_corpus(as_corpus(source), reading, lambda seen: seen.sorted(self.min_count))
        i, o = random_weights(len(voc), self.dim, 1/self.dim, self.random_state), zero_weights(len(voc), self.dim)
        m = _core.WindowModel(_core.Objective.SKIPGRAM, i, o, voc.counts(), self.window, self.negative, self.subsample, .75)
        print('prep', time.time()-t)
        for e in range(self.epochs):
            l, p = m.train(text.ids, text.sentence_ends, self.learning_rate*(1-e/self.epochs), self.learning_rate*(1-(e+1)/self.epochs), self.random_state*100+e, reading.threads, lambda s:None)
            print(l/p, p, time.time()-t)
        self.vectors_ = WordVectors(voc.words(), i[:, :self.dim], voc.counts())
        return self
