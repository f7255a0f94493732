"""Whom guidelines send for DXA or spine imaging. docs/reference/clinical-rules.md has sources."""

from dataclasses import dataclass

from bonecore.clinical.facts import Facts, Truth, all_of, any_of

_DXA_SITES = ("t_score", "t_score_femoral_neck", "t_score_total_hip", "t_score_spine")


@dataclass(frozen=True)
class Criterion:
    text: str
    source: str
    met: Truth
    detail: str = ""  # what meets it, where the text leaves that open

    @property
    def status(self) -> str:
        return "cannot be told" if self.met is None else "met" if self.met else "not met"

    @property
    def label(self) -> str:
        return f"{self.text}: {self.detail}" if self.detail else self.text


def dxa_criteria(patient: Facts) -> tuple[Criterion, ...]:
    """Any one that is met calls for DXA."""
    steroids = "Prednisolone ≥2.5 mg/day for over 3 months"
    return (
        _by_age(patient),
        Criterion("Low-trauma fracture as an adult", "ISCD", patient.yes("fragility_fracture")),
        Criterion("Any fracture from age 50", "BHOF 2022", _fracture_from_50(patient)),
        Criterion(steroids, "ACR 2022", long_term_steroids(patient)),
        Criterion("Rheumatoid arthritis", "BHOF 2022", patient.yes("rheumatoid_arthritis")),
        Criterion("Another cause of bone loss", "BHOF 2022", patient.yes("secondary_cause")),
        _by_risk_factor(patient),
    )


def spine_imaging_criteria(patient: Facts) -> tuple[Criterion, ...]:
    """Any one that is met calls for a lateral spine radiograph or vertebral assessment by DXA."""
    older = patient.who_classes_apply
    lost = round(patient.number("tallest_height_cm") - patient.number("height_cm"), 1)
    shorter = None if patient.lacking("tallest_height_cm", "height_cm") else lost >= 4
    return (
        Criterion("Long-term glucocorticoids", "ACR 2022", long_term_steroids(patient)),
        Criterion("Height loss of 4 cm or more", "BHOF 2022", all_of(older, shorter)),
        Criterion("A fracture from age 50", "BHOF 2022", all_of(older, _fracture_from_50(patient))),
        Criterion("A low T-score at this age", "BHOF 2022", _low_for_spine_imaging(patient)),
    )


def long_term_steroids(patient: Facts) -> Truth:
    """ACR 2022, at any adult age: 2.5 mg of prednisolone a day or more, for over three months."""
    dose = patient.at_least("glucocorticoid_mg_day", 2.5)
    if dose is None and patient.yes("glucocorticoids") is False:
        return False
    return all_of(dose, patient.over("glucocorticoid_months", 3))


def lowest_t_score(patient: Facts) -> float | None:
    return min((round(patient.number(s), 2) for s in _DXA_SITES if s in patient), default=None)


def _by_age(patient: Facts) -> Criterion:
    if patient.woman:
        return Criterion(
            "Woman of 65 or more", "USPSTF 2025, BHOF 2022", patient.at_least("age", 65)
        )
    if patient.man:
        return Criterion("Man of 70 or more", "BHOF 2022", patient.at_least("age", 70))
    either = patient.at_least("age", 70) or all_of(None, patient.at_least("age", 65))
    return Criterion("Woman of 65 or more, man of 70 or more", "BHOF 2022", either)


def _fracture_from_50(patient: Facts) -> Truth:
    broken = any_of(*map(patient.yes, ("prior_fracture", "other_fracture")))
    if "fracture_age" in patient or patient.yes("fragility_fracture"):
        broken = True
    return all_of(broken, patient.at_least("age", 50), patient.at_least("fracture_age", 50))


def _by_risk_factor(patient: Facts) -> Criterion:
    """BHOF leaves the risk factors open, so the list is the ISCD's and Osteoporosis Canada's."""
    kept = round(patient.number("weight_kg") / patient.number("weight_at_25_kg"), 6)
    factors = {
        "weight under 60 kg": patient.under("weight_kg", 60),
        "a parent's hip fracture": patient.yes("parent_hip_fracture"),
        "an earlier fracture": all_of(
            patient.yes("prior_fracture"), patient.yes("fragility_fracture") is not False
        ),
        "smoking": patient.yes("smoker"),
        "alcohol": patient.yes("heavy_alcohol"),
        # Few recall these two, so they count when given and never hold the answer open.
        "over 10% of weight lost since 25": kept < 0.9,
        "menopause before 45": patient.number("menopause_age") < 45,
    }
    of_age = any_of(patient.at_least("age", 50), patient.postmenopausal)
    met = all_of(of_age, any_of(*factors.values()))
    present = ", ".join(name for name, found in factors.items() if found) if met else ""
    who = "50" if patient.man else "menopause or 50"
    return Criterion(f"Risk factor from {who}", "BHOF 2022, Canada 2010", met, present)


def _low_for_spine_imaging(patient: Facts) -> Truth:
    lowest = lowest_t_score(patient)

    def from_age(age: int, limit: float, t_score: float | None = lowest) -> Truth:
        return all_of(patient.at_least("age", age), None if t_score is None else t_score <= limit)

    # With no site named, the lowest T-score may be the femoral neck's.
    neck = patient.number("t_score_femoral_neck") if "t_score_femoral_neck" in patient else lowest
    return any_of(
        all_of(patient.woman, any_of(from_age(65, -1.0, neck), from_age(70, -1.0))),
        all_of(patient.man, any_of(from_age(70, -1.5), from_age(80, -1.0))),
    )
