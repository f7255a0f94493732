"""Endless training pictures from a few hundred films.

Every kind of picture passes through the same distortions, and knees are spoiled to make near
misses, so that only the anatomy tells the views apart, never a data set's look.
"""

import cmath
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from bonecore.imaging.finder.geometry import CLOSE_UP_SIDE, Knee, Window, direction
from bonecore.studies.finder import films
from bonecore.studies.finder.films import Film


class Scenes:
    """A seeded source of square pictures, each with the knees that it shows."""

    def __init__(self, data: Path, seed: int = 0) -> None:
        self.rng = np.random.default_rng(seed)
        self.others = list(films.other_radiographs(data))
        self.pools = (
            list(films.lateral_films(data, "fullres")),
            list(films.lateral_films(data, "lowres")),
            list(films.frontal_films(data)),
            self.others,
            list(films.photographs()),
            [self._drawn_bones() for _ in range(300)],
        )

    def draw(self, side: int) -> Film:
        pool = self.rng.choice(len(self.pools), p=(0.24, 0.28, 0.29, 0.09, 0.04, 0.06))
        film = self._pick(self.pools[pool])
        scene = self._frame(film, side) if film.knees else self._anywhere(film, side)
        for chance, change in (
            (0.35, self._bend),
            (0.16, self._spoil),
            (0.25, self._clutter),
            (0.15, self._implant),
            (0.35, self._collimate),
            (1.0, self._expose),
            (0.5, _mirror),
            (0.25, _invert),
        ):
            if self.rng.random() < chance:
                scene = change(scene)
        return scene

    def _frame(self, film: Film, side: int) -> Film:
        """A rough close-up, or part of an overview at any zoom and angle."""
        knee = self._pick(film.knees)
        window = Window.close_up(knee)
        centre = (knee.patella + knee.joint) / 2
        if self.rng.random() < (0.55 if side == CLOSE_UP_SIDE else 0.1):
            step, shift = window.step * self._turn(0.2, zoom=0.15), 5 * self._offset()
        else:
            quarters = self.rng.choice(4, p=(0.6, 0.17, 0.06, 0.17))
            step = abs(window.step) * self._between(0.5, 2.9) * 1j**quarters * self._turn(0.4)
            shift = 0.2 * side * self._offset()
        window = Window.around(centre + step * shift, step, side)
        return Film(window.cut(film.pixels), tuple(map(window.enter, film.knees)))

    def _anywhere(self, film: Film, side: int) -> Film:
        height, width = film.pixels.shape
        centre = complex(*self.rng.uniform(0.2, 0.8, 2) * (width, height))
        step = max(height, width) / side * self._between(0.15, 1) * self._turn(3)
        return Film(Window.around(centre, step, side).cut(film.pixels))

    def _bend(self, scene: Film) -> Film:
        """Flex or straighten the leg, leaving the joint as it is: most films are deeply flexed."""
        if len(scene.knees) > 1:
            return scene
        knee, pixels = self._any_knee(scene), scene.positions
        around = (pixels - knee.joint) / knee.span
        reach = np.clip(abs(around) - 0.6, 0, 1) * np.clip(
            abs(pixels - knee.patella) / abs(knee.span) - 0.7, 0, 1
        )
        angle = self.rng.normal(0, 0.35 if knee.view == "lateral" else 0.12)
        twist = angle * reach * np.tanh(2 * around.real)
        source = knee.joint + (pixels - knee.joint) * (np.cos(twist) + 1j * np.sin(twist))
        x, y = source.real.astype(np.float32), source.imag.astype(np.float32)
        bent = cv2.remap(scene.pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return replace(scene, pixels=bent)

    def _spoil(self, scene: Film) -> Film:
        """Take away the patella, femur or tibia. What is left is as like a knee as an elbow is."""
        for knee in scene.knees:
            length, half = abs(knee.span), self._pick((-1, 1))
            if knee.view == "lateral" and self.rng.random() < 0.75:
                scene = self._graft(scene, knee.patella, 0.8 * length)
            elif knee.view == "lateral":
                scene = self._graft(scene, (knee.patella + knee.joint) / 2, 1.5 * length)
            elif len(scene.knees) == 1 or self.rng.random() < 0.3:
                scene = self._double(scene, knee, half)
            else:
                scene = self._graft(scene, knee.joint + 1.1 * half * knee.span, 1.45 * length)
        return Film(scene.pixels)

    def _double(self, scene: Film, knee: Knee, half: int) -> Film:
        """A joint between two femurs or two tibias, which an ankle or a knuckle resembles."""
        step = -self._between(0.9, 1.7) * self._turn(0.15)
        donor = Window(knee.joint * (1 - step), step, *scene.pixels.shape).cut(scene.pixels)
        across, along = (z := (scene.positions - knee.joint) / knee.span).imag, half * z.real
        share = np.clip(0.5 + 6 * along, 0, 1) * np.clip(2 * (2 - abs(across)), 0, 1)
        return replace(scene, pixels=scene.pixels + share * (donor - scene.pixels))

    def _clutter(self, scene: Film) -> Film:
        """The same graft clear of every knee, so that a graft's edge is no clue."""
        centre, radius = (
            complex(*self.rng.uniform(0, len(scene.pixels), 2)),
            self.rng.uniform(15, 60),
        )
        for knee in scene.knees:
            for landmark in (knee.patella, knee.joint):
                radius = min(radius, abs(centre - landmark) - 0.9 * abs(knee.span))
        return self._graft(scene, centre, radius) if radius > 5 else scene

    def _graft(self, scene: Film, centre: complex, radius: float) -> Film:
        """Cover a disc with part of another radiograph, as bright as the disc's rim."""
        donor = self._anywhere(self._pick(self.others), len(scene.pixels)).pixels
        change = donor * self.rng.random() - scene.pixels
        share = np.clip(4 * (1 - abs(scene.positions - centre) / radius), 0, 1)
        rim = share * (1 - share)
        change -= (rim * change).sum() / (rim.sum() + 1)
        return replace(scene, pixels=scene.pixels + share * change)

    def _implant(self, scene: Film) -> Film:
        """Screws, nails and plates, anywhere near the knee."""
        knee = self._any_knee(scene)
        metal, length = np.zeros(scene.pixels.shape, np.uint8), abs(knee.span)
        for _ in range(self.rng.integers(1, 4)):
            start = self._pick((knee.patella, knee.joint)) + 0.4 * length * self._offset()
            end = start + length * self._between(0.05, 2) * self._turn(3)
            thickness = 1 + int(length * self._between(0.04, 0.45))
            cv2.line(metal, _whole(start), _whole(end), 255, thickness, cv2.LINE_AA)
        bright = float(scene.pixels.max()) * self.rng.uniform(1, 1.4)
        return replace(scene, pixels=np.maximum(scene.pixels, metal * np.float32(bright / 255)))

    def _collimate(self, scene: Film) -> Film:
        """Flat borders of any brightness, which may graze a knee but never hide it."""
        pixels = scene.pixels.copy()
        level = self.rng.choice((0, 1, self.rng.random()))
        for _ in range(self.rng.integers(1, 4)):
            inward = 1j ** self.rng.integers(4) * self._turn(self.rng.choice((0, 0.3)))
            depth = (scene.positions / inward).real
            edge = depth.mean() - self.rng.uniform(0.1, 0.47) * len(pixels)
            for knee in scene.knees:
                nearest = min((z / inward).real for z in (knee.patella, knee.joint))
                edge = min(edge, nearest - self.rng.uniform(0.05, 0.9) * abs(knee.span))
            pixels[depth < edge] = level
        return replace(scene, pixels=pixels)

    def _expose(self, scene: Film) -> Film:
        """Another detector: gamma, burnt-out skin, saturation, blur or edge enhancement, noise."""
        low, high = float(scene.pixels.min()), float(scene.pixels.max())
        black, white = self.rng.uniform(-0.3, 0.15), self.rng.uniform(0.85, 1.3)
        pixels = np.clip((scene.pixels - low) / (high - low + 1e-6), max(black, 0), white)
        pixels = pixels ** self._between(0.45, 2.2)
        blurred = cv2.GaussianBlur(pixels, (0, 0), self.rng.uniform(0.6, 2))
        pixels = pixels + self.rng.uniform(-0.9, 1.0) * (pixels - blurred)
        noise = self.rng.standard_normal(pixels.shape, np.float32) * self._between(0.001, 0.025)
        return replace(scene, pixels=pixels + noise if self.rng.random() < 0.55 else pixels)

    def _drawn_bones(self) -> Film:
        """Chains of tubes with knobbly ends in soft tissue: limbs and fingers, but no knee."""
        side = 256
        picture = np.zeros((side, side), np.float32)
        for _ in range(self.rng.integers(1, 5)):
            start, heading = 128 + 128j + 25 * self._offset(), self._turn(3)
            width = self._between(5, 28)
            flesh = np.zeros((side, side), np.uint8)
            for _ in range(self.rng.integers(2, 5)):
                end = start + heading * width * self.rng.uniform(1.5, 7)
                bone = np.zeros_like(flesh)
                cv2.line(bone, _whole(start), _whole(end), 255, int(width))
                cv2.line(flesh, _whole(start), _whole(end), 255, int(3 * width))
                for knob in (start, start, end, end):
                    centre = _whole(knob + 0.25 * width * self._offset())
                    cv2.circle(bone, centre, int(width * self.rng.uniform(0.4, 0.9)), 255, -1)
                rounded = (cv2.GaussianBlur(bone, (0, 0), width / 4) > 127).astype(np.uint8)
                depth = cv2.distanceTransform(rounded, cv2.DIST_L2, 3)
                picture += rounded * (0.3 + 0.25 * np.exp(-5 * depth / width))
                heading = direction(heading * self._turn(0.7))
                start = end + heading * width * self.rng.uniform(1, 1.7)
            picture += cv2.GaussianBlur(flesh, (0, 0), width / 3) * np.float32(0.3 / 255)
        return Film(picture / (picture.max() + 1e-6))

    def _any_knee(self, scene: Film) -> Knee:
        """One of the scene's knees, or a made-up one so that it is distorted all the same."""
        if scene.knees:
            return self._pick(scene.knees)
        middle, span = complex(scene.positions.mean()), 25 * self._turn(3)
        return Knee("lateral", middle + 1j * span, middle, span)

    def _pick[T](self, items: Sequence[T]) -> T:
        return items[int(self.rng.integers(len(items)))]

    def _between(self, low: float, high: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def _offset(self) -> complex:
        return complex(*self.rng.standard_normal(2))

    def _turn(self, radians: float, zoom: float = 0) -> complex:
        return cmath.exp(complex(*self.rng.normal(0, (zoom, radians))))


def _whole(z: complex) -> tuple[int, int]:
    return round(z.real), round(z.imag)


def _mirror(scene: Film) -> Film:
    return Film(
        cv2.flip(scene.pixels, 1), tuple(knee.mirrored(len(scene.pixels)) for knee in scene.knees)
    )


def _invert(scene: Film) -> Film:
    return Film(1 - scene.pixels, tuple(replace(knee, inverted=True) for knee in scene.knees))
