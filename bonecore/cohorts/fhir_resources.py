"""The parts of FHIR R4 resources that BoneCore reads, and one patient's record of them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

from bonecore.errors import InputError

MAX_MEGABYTES = 100
MAX_VALUES = 6_000_000  # a real record of that size has fewer; each takes some 70 bytes once read
MAX_RESOURCES = 150_000  # of the kinds that are read
MAX_NESTING = 10  # of bundles within bundles
MEDICATIONS = ("MedicationRequest", "MedicationStatement", "MedicationAdministration")

_READ = ("Patient", "Observation", "Condition", "Medication", *MEDICATIONS)
_EXPECTED = "Expected a FHIR R4 Bundle or Patient, as JSON."
# Python's JSON has NaN and numbers of any size, which FHIR's does not.
_Decimal = Annotated[float, msgspec.Meta(ge=-1e15, le=1e15)]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Element(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    pass


class Coding(_Element, frozen=True):
    system: str = ""
    code: str = ""
    display: str = ""


class Concept(_Element, frozen=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    def codes(self, system: str = "") -> list[str]:
        """Those of every system whose address holds `system`."""
        return [coding.code for coding in self.coding if system in coding.system]

    @property
    def wordings(self) -> list[str]:
        return [text for text in (self.text, *(coding.display for coding in self.coding)) if text]


class Quantity(_Element, frozen=True):
    value: _Decimal | None = None
    comparator: str = ""
    unit: str = ""
    code: str = ""


class Period(_Element, frozen=True):
    start: str = ""
    end: str = ""


class Reference(_Element, frozen=True):
    reference: str = ""
    display: str = ""


class Identifier(_Element, frozen=True):
    value: str = ""
    type: Concept = Concept()


class HumanName(_Element, frozen=True):
    use: str = ""
    text: str = ""
    family: str = ""
    given: tuple[str, ...] = ()


class Repeat(_Element, frozen=True):
    bounds_duration: Quantity = Quantity()
    bounds_period: Period = Period()
    frequency: _Count = 1
    period: _Decimal = 0
    period_unit: str = ""


class Timing(_Element, frozen=True):
    repeat: Repeat = Repeat()


class Dose(_Element, frozen=True):
    dose_quantity: Quantity = Quantity()


class Dosage(_Element, frozen=True):
    route: Concept = Concept()
    timing: Timing = Timing()
    as_needed_boolean: bool = False
    dose_and_rate: tuple[Dose, ...] = ()


class Result(_Element, frozen=True):
    """What an Observation has in common with each of its components."""

    code: Concept = Concept()
    value_quantity: Quantity = Quantity()
    value_codeable_concept: Concept = Concept()


class Resource(Result, frozen=True):
    """Any of the kinds that are read. An element that a kind lacks is empty."""

    resource_type: str = ""
    id: str = ""
    status: str = ""
    subject: Reference = Reference()
    # Patient
    identifier: tuple[Identifier, ...] = ()
    name: tuple[HumanName, ...] = ()
    gender: str = ""
    birth_date: str = ""
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    # Observation
    component: tuple[Result, ...] = ()
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_period: Period = Period()
    issued: str = ""
    # Condition
    verification_status: Concept = Concept()
    onset_date_time: str = ""
    recorded_date: str = ""
    # Medications
    medication_codeable_concept: Concept = Concept()
    medication_reference: Reference = Reference()
    contained: tuple[dict[str, Any], ...] = ()
    intent: str = ""
    do_not_perform: bool = False
    authored_on: str = ""
    date_asserted: str = ""
    dosage_instruction: tuple[Dosage, ...] = ()
    dosage: tuple[Dosage, ...] | Dosage = ()

    @property
    def date(self) -> str:
        """When it was true of the patient, or failing that when it was written down."""
        return (
            self.effective_date_time
            or self.effective_instant
            or self.effective_period.start
            or self.onset_date_time
            or self.authored_on
            or self.issued
            or self.recorded_date
            or self.date_asserted
        )

    @property
    def dosages(self) -> tuple[Dosage, ...]:
        given = (self.dosage,) if isinstance(self.dosage, Dosage) else self.dosage
        return self.dosage_instruction or given


@dataclass(frozen=True)
class Record:
    patient: Resource
    resources: tuple[Resource, ...]
    by_address: dict[str, Resource]
    unreadable: tuple[str, ...]

    def of(self, *kinds: str) -> list[Resource]:
        return [resource for resource in self.resources if resource.resource_type in kinds]

    def drug(self, medication: Resource) -> Concept:
        """What was prescribed, whether it is named in place or in a Medication of its own."""
        reference = medication.medication_reference
        within = (_parsed(raw) for raw in medication.contained)
        local = {f"#{found.id}": found for found in within if isinstance(found, Resource)}
        named = local.get(reference.reference) or self.by_address.get(_address(reference.reference))
        if named:
            return named.code
        return (
            Concept(text=reference.display)
            if reference.display
            else medication.medication_codeable_concept
        )


def moment(text: str) -> datetime | None:
    """A FHIR date or time. A year or a month alone stands for its first day."""
    try:
        found = datetime.fromisoformat(text + {4: "-01-01", 7: "-01"}.get(len(text), ""))
    except ValueError:
        return None
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def read_record(data: bytes) -> Record:
    resources: list[Resource] = []
    unreadable: list[str] = []
    by_address: dict[str, Resource] = {}
    for url, raw in _entries(_document(data)):
        if raw.get("resourceType") not in _READ:
            continue
        if len(resources) + len(unreadable) == MAX_RESOURCES:
            raise InputError(f"The file is over the limit of {MAX_RESOURCES:,} resources.")
        resource = _parsed(raw)
        if isinstance(resource, Resource):
            resources.append(resource)
            addresses = (_address(url), resource.id and f"{resource.resource_type}/{resource.id}")
            by_address |= dict.fromkeys(filter(None, addresses), resource)
        elif raw["resourceType"] == "Patient":
            raise InputError(f"The Patient is not valid FHIR R4: {resource}.")
        else:
            unreadable.append(f"A resource ({raw['resourceType']}) is not valid R4: {resource}.")
    return Record(_the_patient(resources, by_address), (*resources,), by_address, (*unreadable,))


def check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise InputError(f"The file is over the limit of {MAX_MEGABYTES} MB for a FHIR bundle.")


def _document(data: bytes) -> dict[str, Any]:
    check_size(len(data))
    if sum(map(data.count, b"{[,")) > MAX_VALUES:
        raise InputError(f"The file is over the limit of {MAX_VALUES:,} values for a FHIR bundle.")
    try:
        document = json.loads(data)
    except ValueError, RecursionError:
        raise InputError(f"This file is not JSON, or it is cut short. {_EXPECTED}") from None
    if not isinstance(document, dict) or "resourceType" not in document:
        raise InputError(f"This JSON has no resourceType. {_EXPECTED}")
    return document


def _entries(
    resource: dict[str, Any], url: str = "", depth: int = 0
) -> Iterator[tuple[str, dict[str, Any]]]:
    """A batch's answer holds bundles within the bundle."""
    if depth > MAX_NESTING:
        raise InputError(f"The file is over the limit of {MAX_NESTING} bundles within each other.")
    yield url, resource
    entries = resource.get("entry")
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("resource"), dict):
            address = entry.get("fullUrl")
            yield from _entries(
                entry["resource"], address if isinstance(address, str) else "", depth + 1
            )


def _parsed(raw: dict[str, Any]) -> Resource | str:
    """Or what is wrong with it."""
    try:
        resource = msgspec.convert(raw, Resource, strict=False)
        msgspec.json.encode(resource)  # JSON can spell half a character, which no page can show
    except msgspec.ValidationError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    except UnicodeError:
        return "its text is not Unicode"
    return resource


def _address(reference: str) -> str:
    """`https://host/fhir/Patient/7/_history/2` is `Patient/7`."""
    return "/".join(re.sub("/_history/.*", "", reference).split("/")[-2:])


def _the_patient(resources: list[Resource], by_address: dict[str, Resource]) -> Resource:
    patients = [resource for resource in resources if resource.resource_type == "Patient"]
    if not patients:
        raise InputError("The bundle has no Patient. Export it again with the patient included.")
    subjects = {_address(resource.subject.reference) for resource in resources} - {""}
    people = len({(p.id, p.identifier, p.birth_date, p.gender) for p in patients})
    strangers = len(subjects - by_address.keys())
    if not any(found.resource_type == "Patient" for found in by_address.values()):
        strangers = max(strangers - 1, 0)  # a Patient with no address can be any one subject
    if people + strangers > 1:
        raise InputError(
            f"The bundle holds records of {people + strangers} patients. Export one patient's "
            "record, or use the clinic list for several."
        )
    return patients[0]
