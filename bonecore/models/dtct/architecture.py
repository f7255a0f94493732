"""The DTCT, layer by layer. docs/methods.md gives our reading of the paper as equations."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import Any, Literal, Protocol, get_args

import cv2
import numpy as np

from bonecore.models.dtct import descriptors

Tensor = Any  # Keras' or NumPy's, with the batch first
Part = Literal["pyramid", "fractal encoding", "topology", "symmetry", "intervention"]
PARTS: tuple[Part, ...] = get_args(Part)

EPSILON = 1e-3  # added to the variance in every normalisation
_FRACTAL_DIMENSIONS = (1.3, 1.5, 1.8)
_MODULATION = 0.1


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The defaults are the paper's. Leave a part out of `parts` to ablate it."""

    side: int = 224  # of the input, in pixels
    filters: tuple[int, int, int] = (64, 128, 256)
    map_side: int = 224  # of the pyramid's output
    grid: int = 14  # patches along a side
    width: int = 256
    heads: int = 8
    blocks: int = 6
    feed_forward: int = 1024
    symmetry_groups: int = 4
    parts: tuple[Part, ...] = PARTS


PAPER = Architecture()
COMPACT = Architecture(
    side=128, filters=(8, 12, 16), map_side=32, grid=8, width=48, heads=2, blocks=2, feed_forward=96
)


class Layers(Protocol):
    """What the network is made of. A layer with weights is known by its name."""

    @property
    def ops(self) -> Any:
        """`keras.ops` or `numpy`."""

    def convolution(self, name: str, x: Tensor, filters: int, size: int) -> Tensor:
        """With batch normalisation and ReLU, padded to the same size."""

    def dense(self, name: str, x: Tensor, units: int, activation: str = "linear") -> Tensor: ...

    def normalisation(self, name: str, x: Tensor) -> Tensor: ...

    def softmax(self, x: Tensor) -> Tensor: ...

    def dropout(self, x: Tensor) -> Tensor: ...

    def appended(self, name: str, tokens: Tensor, count: int) -> Tensor:
        """`count` learned tokens, the same for every image, to be put after these."""

    def intervention(self, name: str, x: Tensor) -> Tensor:
        """x + mu + sigma * noise, with noise only in training."""

    def described(
        self, describe: Callable[[np.ndarray, int], np.ndarray], maps: Tensor, grid: int
    ) -> Tensor:
        """A descriptor of each patch of (batch, side, side), through which no gradient flows."""


@dataclass(frozen=True)
class Network:
    """Calling it runs `feature_maps`, `embed` and `classify`, which Grad-CAM also takes apart."""

    size: Architecture
    layers: Layers

    def __call__(self, images: Tensor, classes: int) -> Tensor:
        """From (batch, side, side) in 0-1 to the classes' logits."""
        return self.classify(*self.embed(images, self.feature_maps(images)), classes)

    def feature_maps(self, images: Tensor) -> Tensor:
        pixels = self.layers.ops.expand_dims(images, -1)
        return self._pyramid(pixels) if "pyramid" in self.size.parts else pixels

    def embed(self, images: Tensor, maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each patch's embedding, position and topology."""
        ops, grid = self.layers.ops, self.size.grid
        # The same map as a convolution whose stride is its size, and far quicker on a CPU.
        cells, channels = maps.shape[1] // grid, maps.shape[3]
        patches = ops.reshape(maps, (-1, grid, cells, grid, cells * channels))
        patches = ops.reshape(ops.swapaxes(patches, 2, 3), (-1, grid**2, cells**2 * channels))
        tokens = self.layers.dense("patches", patches, self.size.width)
        topology = None
        if "topology" in self.size.parts:
            topology = self.layers.described(descriptors.persistence, ops.mean(maps, axis=-1), grid)
        return tokens, self._positions(images), topology

    def classify(self, tokens: Tensor, positions: Tensor, topology: Tensor, classes: int) -> Tensor:
        layers, size = self.layers, self.size
        x = layers.normalisation("embeddings", tokens) + positions
        # The paper normalises after each residual sum. That flattens the gradients of a confident
        # network, and Grad-CAM then misses a planted lesion, so each branch normalises its input.
        for block in (f"block{number}" for number in range(size.blocks)):
            normalised = layers.normalisation(f"{block}_attending", x)
            x = x + layers.dropout(self._attention(block, normalised, topology))
            if "intervention" in size.parts:
                x = layers.intervention(f"{block}_intervention", x)
            x = x + self._feed_forward(block, layers.normalisation(f"{block}_feeding", x), topology)
        hidden = layers.dense("head", layers.ops.mean(x, axis=1), size.width // 2, "relu")
        return layers.dense("logits", layers.dropout(hidden), classes)

    def _pyramid(self, images: Tensor) -> Tensor:
        """Each level is coarser than the last by its fractal dimension."""
        branches = []
        for level, reduction in enumerate(accumulate(_FRACTAL_DIMENSIONS, mul)):
            x = self._resized(images, round(self.size.side / reduction))
            half = self.size.filters[level] // 2
            for size in (3, 5):
                features = self.layers.convolution(f"level{level}_size{size}", x, half, size)
                branches.append(self._resized(features, self.size.map_side))
        return self.layers.ops.concatenate(branches, axis=-1)

    def _resized(self, maps: Tensor, side: int) -> Tensor:
        """Averaged by area, as a matrix product along each axis."""
        ops, (_, before, _, channels) = self.layers.ops, maps.shape
        identity = np.eye(before, dtype=np.float32)
        weights = cv2.resize(identity, (side, before), interpolation=cv2.INTER_AREA)
        x = ops.transpose(maps, (0, 3, 1, 2))
        for rows in (before, side):
            x = ops.matmul(ops.reshape(x, (-1, before)), weights)
            x = ops.swapaxes(ops.reshape(x, (-1, channels, rows, side)), 2, 3)
        return ops.transpose(x, (0, 2, 3, 1))

    def _positions(self, images: Tensor) -> Tensor:
        """Sinusoids of the patch's row and column, modulated by its local fractal dimension."""
        grid, width = self.size.grid, self.size.width
        frequencies = 100.0 ** -np.linspace(0, 1, width // 4)
        angles = (np.indices((grid, grid)).reshape(2, -1).T[..., None] * frequencies).reshape(
            1, grid**2, -1
        )
        waves = np.concatenate([np.sin(angles), np.cos(angles)], axis=-1, dtype=np.float32)
        if "fractal encoding" not in self.size.parts:
            return waves
        dimensions = self.layers.described(descriptors.fractal_dimensions, images, grid)
        # The channels take the neighbourhoods in turn; dimensions 2 to 3 become -1 to 1.
        turns = np.arange(width) % len(descriptors.NEIGHBOURHOODS)
        return (1 + _MODULATION * (2 * self.layers.ops.take(dimensions, turns, axis=2) - 5)) * waves

    def _attention(self, block: str, x: Tensor, topology: Tensor) -> Tensor:
        layers, ops, size = self.layers, self.layers.ops, self.size
        depth = size.width // size.heads
        queries, keys, values = (
            layers.dense(f"{block}_{role}", x, size.width) for role in ("queries", "keys", "values")
        )
        if topology is not None:
            # Adding to the keys adds the topological term, query times projection, to the scores.
            keys = keys + layers.dense(f"{block}_topology", topology, size.width)
        if "symmetry" in size.parts:
            symmetry = layers.appended(f"{block}_symmetry", x, size.symmetry_groups)
            keys, values = (ops.concatenate([part, symmetry], axis=1) for part in (keys, values))
        queries, keys, values = (
            ops.swapaxes(ops.reshape(part, (-1, part.shape[1], size.heads, depth)), 1, 2)
            for part in (queries, keys, values)
        )
        attention = layers.softmax(ops.matmul(queries * depth**-0.5, ops.swapaxes(keys, 2, 3)))
        mixed = ops.reshape(ops.swapaxes(ops.matmul(attention, values), 1, 2), (-1, *x.shape[1:]))
        return layers.dense(f"{block}_heads", mixed, size.width)

    def _feed_forward(self, block: str, x: Tensor, topology: Tensor) -> Tensor:
        layers, size = self.layers, self.size
        hidden = layers.dropout(layers.dense(f"{block}_widen", x, size.feed_forward, "gelu"))
        fed = layers.dense(f"{block}_narrow", hidden, size.width)
        if topology is None:
            return fed
        return fed * layers.dense(f"{block}_gate", topology, size.width, "sigmoid")
