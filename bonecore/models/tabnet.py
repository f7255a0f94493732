"""TabNet (Arik and Pfister 2021) in Keras: decision steps that each attend to a few inputs."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from bonecore.models.fitted.chain import Dense, Step
from bonecore.models.fitted.tabnet import WIDTH, TabNetSteps, forward
from bonecore.models.quiet_keras import keras

_STEPS, _EPOCHS, _BATCH = 3, 40, 128
_SPARSITY = 1e-3  # the weight of the masks' entropy in the loss


class TabNet(ClassifierMixin, BaseEstimator):
    """Takes scaled rows without unknowns. A step has one shared and one own gated layer."""

    def __init__(self, *, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        keras.utils.set_random_seed(self.random_state)
        self.network_ = Network(X.shape[1], len(self.classes_))
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        self.network_.compile(
            keras.optimizers.AdamW(0.02, weight_decay=1.0), loss, jit_compile=False
        )
        # Equal batches, since a last one of a few rows would upset the batch normalisation.
        size = min(_BATCH, len(X))
        order = np.random.default_rng(self.random_state).permutation
        rows = np.concatenate([order(len(X)) for _ in range(_EPOCHS)])
        cells = X.astype(np.float32)
        for batch in rows[: len(rows) // size * size].reshape(-1, size):
            self.network_.train_on_batch(cells[batch], y[batch])
        return self

    def frozen(self) -> tuple[Step, ...]:
        network = self.network_
        groups = (network.shared, network.own, network.attention)
        body = TabNetSteps(*(tuple(layer.folded() for layer in group) for group in groups))
        return body, Dense(*network.head.get_weights())


class NormalisedLinear(keras.layers.Layer):
    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear, self.norm = linear, keras.layers.BatchNormalization(momentum=0.9)

    def call(self, x: Any, training: bool = False) -> Any:
        return self.norm(self.linear(x), training=training)

    def folded(self) -> Dense:
        gamma, beta, mean, variance = self.norm.get_weights()
        scale = gamma / np.sqrt(variance + self.norm.epsilon)
        return Dense(self.linear.get_weights()[0] * scale, beta - mean * scale)


class Network(keras.Model):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()

        def linear(width: int) -> Any:
            return keras.layers.Dense(width, use_bias=False)

        common = linear(4 * WIDTH)
        self.shared = [NormalisedLinear(common) for _ in range(_STEPS + 1)]
        self.own = [NormalisedLinear(linear(4 * WIDTH)) for _ in range(_STEPS + 1)]
        self.attention = [NormalisedLinear(linear(inputs)) for _ in range(_STEPS)]
        self.head = keras.layers.Dense(classes)

    def call(self, rows: Any, training: bool = False) -> Any:  # Keras hands `training` down
        ops = keras.ops
        decisions, masks = forward(rows, self.shared, self.own, self.attention, ops)
        entropy = sum(ops.mean(ops.sum(-mask * ops.log(mask + 1e-10), axis=1)) for mask in masks)
        self.add_loss(_SPARSITY * entropy / len(masks))
        return self.head(decisions)
