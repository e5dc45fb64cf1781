"""Wang and Manning's NBSVM."""

import os
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from skipvec.compose import log_count_ratio as ratios
from skipvec.compose.count_model import CountModel
from skipvec.runtime.arguments import real_number, store_arguments, whole_number

# liblinear has one random generator for the whole process, so fits on several threads would disturb each other.
_LIBLINEAR = threading.Lock()
os.register_at_fork(before=_LIBLINEAR.acquire, after_in_parent=_LIBLINEAR.release, after_in_child=_LIBLINEAR.release)


class NBSVM(ClassifierMixin, CountModel):  # type: ignore[misc]
    """A linear SVM on features scaled by naive Bayes log-count ratios, with its weights drawn toward naive Bayes.

    More than two classes are trained one against the rest. `coef_` holds the final weights of the unscaled features.
    The model depends on neither the order of the rows nor the names of the labels.

    Args:
        C: The SVM's penalty on its squared hinge loss.
        alpha: Added to every count.
        beta: The weights w become (1 - beta) * mean(|w|) + beta * w, so 1 is the SVM alone and 0 is naive Bayes.
        binarize: Count a feature once in each row, however often it occurs.
        fit_intercept: Give the SVM a bias, which is scaled by `beta`.
        tol: liblinear's tolerance; the default is liblinear's own.
        max_iter: liblinear's limit on passes.
        random_state: The seed of the order in which liblinear visits rows.
    """

    _kind = "NBSVM"
    _matrices = ("coef_",)

    def __init__(
        self,
        *,
        C: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.25,
        binarize: bool = True,
        fit_intercept: bool = True,
        tol: float = 0.1,
        max_iter: int = 1000,
        random_state: int | None = 0,
    ) -> None:
        store_arguments(self, locals())

    def fit(self, X: Any, y: Any) -> Self:
        """Train on a matrix of counts and labels of any kind."""
        alpha, beta = real_number("alpha", self.alpha, 1e-10), real_number("beta", self.beta, 0, 1)
        X, self.classes_, numbers = ratios.checked_labels(self, X, y)
        hashes = ratios.row_hashes(X, bool(self.binarize))
        order = np.argsort(hashes)
        self.coef_ = ratios.log_count_ratios(X, numbers, alpha, bool(self.binarize))
        self.intercept_, self.n_iter_ = np.zeros(len(self.coef_)), 0
        settings = {name: getattr(self, name) for name in ("C", "fit_intercept", "tol", "max_iter", "random_state")}
        for row, ratio in enumerate(self.coef_):
            inside = numbers[order] == (1 if len(self.coef_) == 1 else row)
            # liblinear's result depends a little on which class comes first, so the content decides that too.
            sign = 1 if hashes[order][inside].mean() > hashes[order][~inside].mean() else -1
            with config_context(assume_finite=True), _LIBLINEAR:
                svm = LinearSVC(dual=True, **settings).fit(
                    ratios.scaled(X, sign * ratio[None], bool(self.binarize), order), inside == (sign > 0)
                )
            weights = svm.coef_[0]
            ratio *= (1 - beta) * np.abs(weights).sum() / max(1, np.count_nonzero(ratio)) + beta * weights
            self.intercept_[row] = sign * beta * np.ravel(svm.intercept_)[0]
            self.n_iter_ = max(self.n_iter_, int(svm.n_iter_))
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """With two classes, a score for each row that is positive for the second; with more, one for each class."""
        check_is_fitted(self)
        scores: NDArray[np.float64] = (
            ratios.products(ratios.checked_counts(self, X), self.coef_, bool(self.binarize)) + self.intercept_
        )
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row."""
        scores = self.decision_function(X)
        labels: NDArray[Any] = self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]
        return labels

    def top_features(self, names: Sequence[str] | NDArray[Any], top: int = 10) -> dict[Any, list[tuple[str, float]]]:
        """For each label, the features that speak most for it, with their weights.

        `names` are the columns' names, such as a vectoriser's `get_feature_names_out()`.
        """
        check_is_fitted(self)
        if len(names) != self.n_features_in_:
            raise ValueError(
                f"names must have an entry for each of {self.n_features_in_:,} features, not {len(names):,}"
            )
        rows = [-self.coef_[0], self.coef_[0]] if len(self.classes_) == 2 else self.coef_
        return {
            label: [
                (names[at], float(row[at]))
                for at in np.argsort(-row, kind="stable")[: whole_number("top", top, 1)]
                if row[at] > 0
            ]
            for label, row in zip(self.classes_.tolist(), rows, strict=True)
        }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on scikit-learn's test data, which are measurements and not counts
        return tags
