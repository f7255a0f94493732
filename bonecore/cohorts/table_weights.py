"""Whether a column of weights holds pounds among its kilograms."""

import numpy as np

# The logarithm of weight is close to normal. In NHANES adults over 40 its standard deviation is
# 0.23, or 0.19 at a given height. The same weights in pounds lie 0.79 higher.
_SPREAD, _SPREAD_AT_HEIGHT = 0.23, 0.19
_MIDDLE_HEIGHT_CM = 166
_POUNDS = np.log(2.20462)
# The clinics that a column may come from: their median weight, spread, and share of pounds.
_MEDIANS = np.log(np.geomspace(52, 100, 33))[:, None, None]
_WIDER = np.array([0.8, 0.9, 1, 1.1, 1.25])[:, None]
_SHARES = (0, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1)
_TYPING_ERRORS = 1e-4
_ODDS = 5
# No real column is quite log-normal, and in a long one the misfit adds up. This much is allowed
# for each row; recalled weights have the longer tail.
_MISFIT = {"weight_kg": 0.002, "weight_at_25_kg": 0.015}


def mixes_pounds(name: str, weights: np.ndarray, heights_cm: np.ndarray) -> bool:
    """True if two groups, a factor 2.2 apart, explain the weights far better than one does."""
    if name not in _MISFIT:
        return False
    given = (weights >= 25) & (weights <= 450)
    weights, heights_cm = weights[given], heights_cm[given]
    measured = (heights_cm >= 120) & (heights_cm <= 230)
    measured &= name == "weight_kg"  # a weight of long ago fits the height now too loosely
    relative = np.where(measured, heights_cm / _MIDDLE_HEIGHT_CM, 1)
    logs = np.log(weights / relative**2).round(2)

    fits = np.zeros((len(_SHARES), len(_MEDIANS), len(_WIDER)))
    for rows, spread in ((measured, _SPREAD_AT_HEIGHT), (~measured, _SPREAD)):
        values, counts = np.unique(logs[rows], return_counts=True)
        kg, lb = (_density(values - shift, spread * _WIDER) for shift in (0, _POUNDS))
        fits += [np.log((1 - s) * kg + s * lb + _TYPING_ERRORS) @ counts for s in _SHARES]
    log_odds = _log_mean(fits[1:-1]) - _log_mean(fits[[0, -1]])
    return bool(log_odds > np.log(_ODDS) + _MISFIT[name] * len(weights))


def _density(logs: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * ((logs - _MEDIANS) / spread) ** 2) / spread


def _log_mean(logs: np.ndarray) -> float:
    return np.logaddexp.reduce(logs.ravel()) - np.log(logs.size)
