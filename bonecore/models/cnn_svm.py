"""The RA paper's model: for each pair of classes, a 1-D CNN whose features feed a linear SVM."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight

from bonecore.models.estimator import Estimator
from bonecore.models.fitted.cnn_svm import Affine, CnnSvmPredictor, Inputs, PairNetwork
from bonecore.models.fitted.predictor import class_pairs
from bonecore.models.quiet_keras import keras

_BATCH, _PATIENCE, _MIN_CORRELATION = 32, 30, 0.1


class CnnSvm(Estimator):
    """The settings are the paper's. `required` inputs are kept whatever the selection says.

    A fifth of each pair's rows stops the training early and calibrates the SVM, without class
    weights, so that probabilities follow the real prevalence.
    """

    def __init__(
        self, *, required: Sequence[str] = (), epochs: int = 200, random_state: int = 0
    ) -> None:
        self.required = required
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        selected = X[self._select(X, y)]
        prepare = self._inputs(selected)
        inputs = prepare(selected.to_numpy(float))
        networks = []
        for low, high in class_pairs(len(self.classes_)):
            rows = np.isin(y, (low, high))
            networks.append(self._fit_pair(inputs[rows], (y[rows] == high).astype(int)))
        self.predictor_ = CnnSvmPredictor(
            tuple(selected), len(self.classes_), prepare, tuple(networks)
        )
        return self

    def _select(self, X: pd.DataFrame, y: np.ndarray) -> list[str]:
        """The correlation filter, then RFECV for the mean AUC over the pairs."""
        varying = X.loc[:, X.nunique() > 1]
        strength = varying.corrwith(pd.Series(y, X.index)).abs()
        # Should nothing pass the filter, the best of a poor lot goes on.
        kept = strength.index[strength >= min(_MIN_CORRELATION, strength.max())]
        if len(kept) > 1:
            forest = RandomForestClassifier(
                60, min_samples_leaf=max(1, len(X) // 400), random_state=self.random_state
            )
            folds = StratifiedKFold(3, shuffle=True, random_state=self.random_state)
            scoring = "roc_auc_ovo" if len(self.classes_) > 2 else "roc_auc"
            kept = kept[RFECV(forest, cv=folds, scoring=scoring).fit(X[kept], y).support_]
        return [name for name in X if name in kept or name in self.required]

    def _inputs(self, X: pd.DataFrame) -> Inputs:
        mean, sd = X.mean(), X.std(ddof=0).replace(0, 1)
        scaled = (X - mean) / sd
        known = np.flatnonzero(X.columns.isin(self.required))
        given = scaled.iloc[:, known].fillna(0)
        slopes = [
            np.linalg.lstsq(given[column.notna()], column.dropna())[0]
            for _, column in scaled.items()
        ]
        return Inputs(mean.to_numpy(), sd.to_numpy(), known, np.column_stack(slopes))

    def _fit_pair(self, inputs: np.ndarray, y: np.ndarray) -> PairNetwork:
        train, held, y_train, y_held = train_test_split(
            inputs, y, test_size=0.2, stratify=y, random_state=self.random_state
        )
        keras.utils.set_random_seed(self.random_state)
        network = build_network(inputs.shape[1])
        network.compile(
            keras.optimizers.Adam(1e-3),
            "sparse_categorical_crossentropy",
            steps_per_execution=max(1, len(train) // _BATCH // 4),
        )
        weights = compute_class_weight("balanced", classes=np.arange(2), y=y_train)
        network.fit(
            train,
            y_train,
            sample_weight=weights[y_train],
            validation_data=(held, y_held, weights[y_held]),
            batch_size=_BATCH,
            validation_batch_size=len(held),
            epochs=self.epochs,
            callbacks=[
                keras.callbacks.EarlyStopping(patience=_PATIENCE, restore_best_weights=True)
            ],
            verbose=0,
        )
        layers = frozen_layers(network)
        features = PairNetwork(*layers, Affine(np.zeros(64), np.zeros(1))).features
        svm = SVC(kernel="linear", class_weight="balanced").fit(features(train), y_train)
        margins = svm.decision_function(features(held))[:, None]
        platt = LogisticRegression(C=10).fit(margins, y_held)
        slope = platt.coef_.item()
        return PairNetwork(
            *layers, Affine(slope * svm.coef_[0], slope * svm.intercept_ + platt.intercept_)
        )


def build_network(inputs: int) -> Any:
    """The paper's architecture. It states no padding, but under 16 inputs would need some."""
    layers = keras.layers

    def block(filters: int, pooling: Any) -> list[Any]:
        convolutions = [
            layers.Conv1D(filters, 3, padding="same", activation="relu") for _ in range(2)
        ]
        return [*convolutions, pooling, layers.BatchNormalization(), layers.Dropout(0.4)]

    return keras.Sequential(
        [
            keras.Input((inputs,)),
            layers.Reshape((inputs, 1)),
            *block(32, layers.MaxPooling1D(2)),
            *block(64, layers.AveragePooling1D(2)),
            layers.Flatten(),
            layers.Dense(128, activation="relu"),
            layers.Dropout(0.5),
            layers.Dense(64, activation="relu", name="features"),
            layers.Dropout(0.5),
            layers.Dense(2, activation="softmax"),
        ]
    )


def frozen_layers(network: Any) -> tuple[Any, Any, Any]:
    """The convolutions, normalisations and dense layers of a `PairNetwork`."""
    weighted, normalisations = [], []
    for layer in network.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            gamma, beta, mean, variance = layer.get_weights()
            scale = gamma / np.sqrt(variance + np.float32(layer.epsilon))
            normalisations.append(Affine(scale, beta - mean * scale))
        elif layer.weights:
            kernel, bias = layer.get_weights()
            weighted.append(Affine(kernel.reshape(-1, len(bias)), bias))
    return tuple(weighted[:4]), tuple(normalisations), tuple(weighted[4:6])
