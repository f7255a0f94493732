"""One patient's values from a FHIR R4 bundle, each with its date and source."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from bonecore.clinical.catalogue import CATALOGUE
from bonecore.clinical.variable import Variable
from bonecore.cohorts import fhir_codes as codes
from bonecore.cohorts.fhir_resources import (
    MEDICATIONS,
    Concept,
    Period,
    Quantity,
    Record,
    Resource,
    Result,
    moment,
    read_record,
)
from bonecore.cohorts.table_headers import unit_named

_RESULTED = ("final", "amended", "corrected")
_UNPROVEN = {"refuted", "entered-in-error", "differential", "provisional", "unconfirmed"}
_TAKING = ("active", "in-progress")
_TAKEN = (*_TAKING, "completed", "stopped", "on-hold")
_DAYS = {"h": 1 / 24, "d": 1, "wk": 7, "mo": 30.44, "a": 365.25}  # UCUM
_LONG_COURSE_DAYS = 28
_BY_LOINC = {code: variable for variable in CATALOGUE.values() for code in variable.loinc}


@dataclass(frozen=True)
class Taken:
    variable: Variable
    value: float | str
    date: str  # as the record gives it, to the day at most; empty if it gives none
    source: str


@dataclass(frozen=True)
class FhirPatient:
    """What a record does not mention is unknown, never "no"."""

    identifier: str
    taken: tuple[Taken, ...]
    passed_over: tuple[str, ...]  # what bears on the form but was not used, and why
    name: str = ""  # for the user to see whose record it is

    @property
    def values(self) -> dict[str, float | str]:
        return {taken.variable.name: taken.value for taken in self.taken}


@dataclass(frozen=True)
class _Found:
    """A value, or else the reason why a resource gave none."""

    name: str
    value: float | str | None
    when: str
    source: str

    @property
    def order(self) -> datetime:
        return moment(self.when) or datetime.min.replace(tzinfo=UTC)


def read_fhir(data: bytes, *, today: date | None = None) -> FhirPatient:
    record = read_record(data)
    now = datetime.combine(today or date.today(), time.max, UTC)
    found: dict[str, list[_Found]] = defaultdict(list)
    for each in (
        *_observations(record),
        *_conditions(record),
        *_medications(record, now),
        *_demographics(record.patient, now),
    ):
        found[each.name].append(each)

    taken, passed_over = [], list(record.unreadable)
    for name, variable in CATALOGUE.items():
        best = _best(variable, found[name])
        if best and best.value is not None:
            taken.append(Taken(variable, best.value, best.when[:10], best.source))
        passed_over += [
            f"{variable.label}{f' ({each.when[:10]})' if each.when else ''}: {each.source}"
            for each in found[name]
            if each.value is None and (best is None or each.order >= best.order)
        ]
    if record.patient.deceased_boolean or record.patient.deceased_date_time:
        passed_over.insert(0, "The record says that this patient has died.")
    taken += _time_since_dxa(taken, now)
    return FhirPatient(
        _identifier(record.patient),
        (*taken,),
        (*dict.fromkeys(passed_over),),
        _name(record.patient),
    )


def _best(variable: Variable, found: list[_Found]) -> _Found | None:
    """The latest value or, of a scan's sides and sites, the lowest."""
    usable = sorted((each for each in found if each.value is not None), key=lambda f: f.order)
    if usable and variable.role == "density":
        scan = [each for each in usable if each.when[:10] == usable[-1].when[:10]]
        return min(scan, key=lambda each: float(each.value or 0))
    return usable[-1] if usable else None


def _time_since_dxa(taken: list[Taken], now: datetime) -> list[Taken]:
    latest = max((each.date for each in taken if each.variable.role == "density"), default="")
    if not (scanned := moment(latest)):
        return []
    years = round(max((now - scanned).days, 0) / _DAYS["a"], 1)
    return [Taken(CATALOGUE["years_since_dxa"], years, latest, "The date of the latest DXA")]


def _identifier(patient: Resource) -> str:
    """The medical record number, if one is marked as such."""
    given = sorted(patient.identifier, key=lambda each: "MR" not in each.type.codes())
    return next((each.value for each in given if each.value), patient.id)


def _name(patient: Resource) -> str:
    names = sorted(patient.name, key=lambda each: each.use != "official")
    return next((each.text or " ".join([*each.given, each.family]).strip() for each in names), "")


def _demographics(patient: Resource, now: datetime) -> Iterator[_Found]:
    if patient.gender in CATALOGUE["sex"].levels:
        yield _Found("sex", patient.gender, "", "Patient: gender")
    elif patient.gender:
        yield _Found("sex", None, "", f'the gender is "{patient.gender}".')
    if born := moment(patient.birth_date):
        age = float(now.year - born.year - ((now.month, now.day) < (born.month, born.day)))
        problem = CATALOGUE["age"].problem(age)
        source = problem or f"Patient: born {patient.birth_date}"
        yield _Found("age", None if problem else age, now.isoformat(), source)
    elif patient.birth_date:
        yield _Found("age", None, "", f'"{patient.birth_date}" is not a date of birth.')


def _observations(record: Record) -> Iterator[_Found]:
    for observation in record.of("Observation"):
        for part in (observation, *observation.component):
            for code in part.code.codes("loinc"):
                if result := _result(code, part):
                    name, value, source = result
                    if observation.status not in _RESULTED:
                        value, source = None, f'its status is "{observation.status or "absent"}".'
                    yield _Found(name, value, observation.date, source)


def _result(code: str, part: Result) -> tuple[str, float | None, str] | None:
    source = f"Observation: LOINC {code}"
    if code == codes.SMOKING_STATUS:
        answers = part.value_codeable_concept.codes("snomed")
        smokes = next((codes.SMOKES[a] for a in answers if a in codes.SMOKES), None)
        return "smoker", smokes, "the answer is neither yes nor no." if smokes is None else source
    if code in codes.OTHER_SITES:
        return "t_score", None, "it is of the forearm or the heel, not the hip or the spine."
    if variable := _BY_LOINC.get(code):
        value, said = _measurement(part.value_quantity, variable)
        return variable.name, value, said if value is None else f"{source}, {said}"
    return None


def _measurement(quantity: Quantity, variable: Variable) -> tuple[float | None, str]:
    """In the variable's own unit, with what the record said; or None, and why."""
    if quantity.value is None:
        return None, "it has no numeric result."
    said = f"{quantity.comparator}{quantity.value:g} {quantity.unit or quantity.code}".strip()
    unit = unit_named(quantity.code, variable) or unit_named(quantity.unit, variable)
    if variable.unit and unit is None:
        return None, f"{said} is not in a unit that converts to {variable.unit}."
    # An assay's limit is near the true value. A weight of ">150 kg" need not be.
    if quantity.comparator and variable.group != "Laboratory":
        return None, f"{said} is only a limit."
    value = quantity.value * (unit.factor if unit else 1)
    problem = variable.problem(value)
    return (None, problem) if problem else (value, said)


def _conditions(record: Record) -> Iterator[_Found]:
    for condition in record.of("Condition"):
        doubts = _UNPROVEN.intersection(condition.verification_status.codes())
        for name, diagnosis in codes.DIAGNOSES.items():
            matching = diagnosis.codes_in(condition.code)
            if not matching and not doubts and diagnosis.is_named_in(condition.code):
                said = condition.code.wordings[0]
                why = f'"{said}" has no code that BoneCore knows for this. Enter it if it applies.'
                yield _Found(name, None, condition.date, why)
            for code in matching[:1]:
                if doubts:
                    yield _Found(name, None, condition.date, f'it is marked "{min(doubts)}".')
                else:
                    source = ", ".join([*condition.code.wordings[:1], code])
                    yield _Found(name, 1.0, condition.date, f"Condition: {source}")


def _medications(record: Record, now: datetime) -> Iterator[_Found]:
    courses = []
    for entry in record.of(*MEDICATIONS):
        drug = record.drug(entry)
        routes = (text for dosage in entry.dosages for text in dosage.route.wordings)
        if (
            entry.status not in _TAKEN
            or entry.do_not_perform
            or entry.intent in ("proposal", "plan", "option")
            or codes.NOT_COUNTED.search(" ".join([*drug.wordings, *routes]))
        ):
            continue
        source = f"{entry.resource_type}: {(drug.wordings or drug.codes() or [''])[0]}"
        days, current = _course(entry, now)
        for name, kind in (codes.TAKEN_EVER | (codes.TAKEN_NOW if current else {})).items():
            if kind.is_in(drug):
                yield _Found(name, 1.0, entry.date, source)
        if codes.GLUCOCORTICOID.is_in(drug):
            if days >= _LONG_COURSE_DAYS and not any(d.as_needed_boolean for d in entry.dosages):
                yield _Found("glucocorticoids", 1.0, entry.date, source)
            else:
                why = f"{source} is not shown to have been taken daily for a month."
                yield _Found("glucocorticoids", None, entry.date, why)
            if current:
                courses.append((entry, drug, days, source))

    for entry, drug, days, source in courses:
        dose = _daily_prednisolone(entry, drug) if len(courses) == 1 else None
        why = f"{source} is current, but the record gives no one daily dose. Enter it."
        yield _Found("glucocorticoid_mg_day", dose, entry.date, source if dose else why)
        if days and len(courses) == 1:
            yield _Found("glucocorticoid_months", round(days / _DAYS["mo"], 1), entry.date, source)


def _course(entry: Resource, now: datetime) -> tuple[float, bool]:
    """Its length in days (0 if that cannot be told), and whether it is still being taken."""
    repeats = [dosage.timing.repeat for dosage in entry.dosages]
    periods = [entry.effective_period, *(repeat.bounds_period for repeat in repeats)]
    period = next((each for each in reversed(periods) if each.start or each.end), Period())
    start, end = moment(period.start or entry.date), moment(period.end)
    planned = sum(
        (repeat.bounds_duration.value or 0) * _DAYS.get(repeat.bounds_duration.code, 0)
        for repeat in repeats
    )
    if start and end:
        planned = (end - start) / timedelta(days=1)
    elapsed = (now - start).days if start else 0
    ended = end.date() < now.date() if end else 0 < planned < elapsed
    current = entry.status in _TAKING and not ended
    return max(planned or (elapsed if current else 0), 0), current


def _daily_prednisolone(entry: Resource, drug: Concept) -> float | None:
    if not codes.PREDNISOLONE.is_in(drug) or len(entry.dosages) != 1:
        return None
    dosage = entry.dosages[0]
    repeat = dosage.timing.repeat
    days = repeat.period * _DAYS.get(repeat.period_unit, 0)
    dose = dosage.dose_and_rate[0].dose_quantity if dosage.dose_and_rate else Quantity()
    if not dose.value or (dose.code or dose.unit) != "mg" or dosage.as_needed_boolean:
        return None
    return dose.value * repeat.frequency / days if days >= _DAYS["h"] else None
