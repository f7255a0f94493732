"""Probabilities in words, without false precision."""


def percent(probability: float) -> str:
    """A whole percentage that never claims certainty."""
    if probability < 0.005:
        return "<1%"
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"


def points(change: float) -> str:
    """A change in probability, in percentage points; a small one keeps a decimal."""
    decimals = 0 if abs(change) >= 0.0995 else 1
    return f"{change * 100:+.{decimals}f}".replace("-", "−")


def frequency(probability: float) -> str:
    """Such as "about 1 in 5"."""
    if probability < 0.01:
        return "fewer than 1 in 100"
    if probability > 0.95:
        return "nearly all"
    if probability > 0.28:
        tenths = round(probability * 10)
        return "about 1 in 2" if tenths == 5 else f"about {min(tenths, 9)} in 10"
    people = 1 / probability
    return f"about 1 in {round(people) if people < 20 else 5 * round(people / 5)}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
