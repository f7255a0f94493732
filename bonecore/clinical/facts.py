"""One patient's values, and logic in which unknown is never "no"."""

from collections.abc import Mapping
from math import nan

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Value

Truth = bool | None  # None: it cannot be told from what was entered

# Nearly all women are past the menopause by this age, so an unanswered question counts as yes.
MENOPAUSE_PRESUMED_FROM = 55


def all_of(*parts: Truth) -> Truth:
    return False if False in parts else None if None in parts else True


def any_of(*parts: Truth) -> Truth:
    return True if True in parts else None if None in parts else False


class Facts(dict[str, Value]):
    """What is known of a patient, under the catalogue's names. What is unknown is absent."""

    @classmethod
    def of(cls, values: Mapping[str, Value]) -> Facts:
        return cls({name: v for name, v in values.items() if v is not None and v == v})

    def number(self, name: str) -> float:
        """NaN if unknown, so that any comparison with it fails."""
        return float(self.get(name, nan))  # type: ignore[arg-type]

    def yes(self, name: str) -> Truth:
        return bool(self[name]) if name in self else None

    def at_least(self, name: str, limit: float) -> Truth:
        return self.number(name) >= limit if name in self else None

    def over(self, name: str, limit: float) -> Truth:
        return self.number(name) > limit if name in self else None

    def under(self, name: str, limit: float) -> Truth:
        return self.number(name) < limit if name in self else None

    def lacking(self, *names: str) -> tuple[str, ...]:
        """The labels of those that are unknown."""
        return tuple(CATALOGUE[name].label for name in names if name not in self)

    @property
    def woman(self) -> Truth:
        return self["sex"] == "female" if "sex" in self else None

    @property
    def man(self) -> Truth:
        return self["sex"] == "male" if "sex" in self else None

    @property
    def postmenopausal(self) -> Truth:
        presumed = self.at_least("age", MENOPAUSE_PRESUMED_FROM) or None
        answer = self.yes("postmenopausal")
        return all_of(self.woman, presumed if answer is None else answer)

    @property
    def who_classes_apply(self) -> bool:
        """To postmenopausal women and men of 50 or more; anyone else is read by Z-score (ISCD)."""
        return bool(self.postmenopausal or (self.man and self.at_least("age", 50)))
