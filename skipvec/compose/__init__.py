"""Sentence vectors and classifiers, as scikit-learn estimators on Numba kernels."""
