"""NBSVM as a careful user of scikit-learn would write it."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

WORDS_AND_MARKS = r"[\w']+|[^\w\s]"  # nearly the tokens of SkipgramVectorizer


def sklearn_nbsvm(train, labels, test):
    """Bigram NBSVM from scikit-learn's parts. Returns the predictions."""
    vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=WORDS_AND_MARKS)
    counts, classes = vectorizer.fit_transform(train), np.unique(labels)
    q, p = (1 + np.asarray(counts[np.array(labels) == label].sum(axis=0)).ravel() for label in classes)
    ratio = np.log(p / p.sum() / (q / q.sum()))
    svm = LinearSVC(dual=True, tol=0.1).fit(counts.multiply(ratio).tocsr(), labels)
    weights = ratio * (0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0])
    return classes[(vectorizer.transform(test) @ weights + 0.25 * svm.intercept_ > 0).astype(int)]
