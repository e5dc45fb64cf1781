"""The encoders' equations in NumPy, for one sentence and on the published arrays."""

import numpy as np
from scipy.special import expit


def gran(arrays, rows):
    table, wi, ui, bi, wf, uf, bf, wc, uc, bc, wo, uo, bo, pi, pf, po, w1, w2, b = arrays[:19]
    h = c = np.zeros(table.shape[1])
    gated = []
    for x in table[rows]:
        i, f = expit(x @ wi + h @ ui + pi * c + bi), expit(x @ wf + h @ uf + pf * c + bf)
        c = f * c + i * np.tanh(x @ wc + h @ uc + bc)
        h = expit(x @ wo + h @ uo + po * c + bo) * np.tanh(c)
        gated.append(x * expit(x @ w1 + h @ w2 + b))
    return np.mean(gated, axis=0)


def gru(tensors, prefix, words):
    w, u, b, wx, ux, bx = (tensors[prefix + name] for name in ("W", "U", "b", "Wx", "Ux", "bx"))
    h = np.zeros(len(ux))
    for x in words:
        reset, update = np.split(expit(x @ w + h @ u + b), 2)
        h = update * h + (1 - update) * np.tanh(x @ wx + bx + reset * (h @ ux))
    return h


def skip_thought(uni, bi, uni_words, bi_words):
    halves = (
        gru(uni, "encoder_", uni_words),
        np.r_[gru(bi, "encoder_", bi_words), gru(bi, "encoder_r_", bi_words[::-1])],
    )
    return np.concatenate([half / np.linalg.norm(half) for half in halves])


def infersent(tensors, words):
    def pooled(suffix, words):
        w, u, b, d = (
            tensors[f"enc_lstm.{name}_l0{suffix}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        h = c = np.zeros(u.shape[1])
        states = []
        for x in words:
            i, f, g, o = np.split(w @ x + u @ h + b + d, 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            h = expit(o) * np.tanh(c)
            states.append(h)
        return np.max(states, axis=0)

    return np.r_[pooled("", words), pooled("_reverse", words[::-1])]


def margin_loss(first, second, margin):
    units = np.r_[first, second] / np.linalg.norm(np.r_[first, second], axis=1, keepdims=True)
    total = 0
    for a in range(len(first)):
        b = a + len(first)
        for own in (a, b):
            rival = max(units[own] @ units[other] for other in range(len(units)) if other not in (a, b))
            total += max(0, margin - units[a] @ units[b] + rival)
    return total / len(first)
