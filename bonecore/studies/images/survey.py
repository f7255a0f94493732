"""Which films enter an image study, and who is left out and why. These types are stored."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

import pandas as pd

from bonecore.bundles.card import Table
from bonecore.cluster import spread
from bonecore.cohorts.simulated import are_simulated
from bonecore.errors import InputError
from bonecore.imaging.batch import portable
from bonecore.imaging.films import Film
from bonecore.imaging.finder import Finding, find_knee
from bonecore.imaging.radiograph import Point, Radiograph, Spacing, Subject, checked_spacing
from bonecore.studies.images.settings import Intake
from bonecore.studies.images.sheet import Matcher, Row, outcome_column, patient_key, read_rows
from bonecore.studies.queue import Progress

_MOST_DAYS = 183
_MOST_ALIASES = 6  # a header's id on more of the sheet's patients is an anonymiser's placeholder
# In the order in which they are applied. A film is counted under the first that fits it.
REASONS = {
    "unreadable": "The file cannot be read",
    "unmatched": "No row of the sheet matches",
    "identical": "Identical images",
    "unlabelled": "No T-score or bone status",
    "conflict": "Conflicting labels",
    "interval": "Over six months between film and DXA",
    "implant": "An implant",
    "view": "Not a knee in the study's view",
    "rejected": "Rejected in the ROI worklist",
    "roi": "No ROI that can be measured",
    "clinical": "No clinical variable is known",
}


@dataclass(frozen=True)
class Exclusion:
    name: str
    reason: str  # a key of REASONS
    detail: str = ""

    @property
    def why(self) -> str:
        return f"{REASONS[self.reason]}. {self.detail}".strip()


@dataclass(frozen=True)
class StudyFilm:
    name: str  # its path within the folder or zip
    file: str
    member: str | None
    digest: str  # of its pixels
    row: Row
    spacing_mm: Spacing | None
    scanner: str
    finding: Finding
    days_to_dxa: int | None

    @property
    def proposal(self) -> Point | None:
        """In whole pixels, as on the Radiograph page."""
        return self.finding.roi and Point(*map(round, self.finding.roi))

    @property
    def source(self) -> Film:
        return Film(self.name, Path(self.file), self.member)

    def read(
        self, spacing_mm: tuple[float, float] | None = None, copy: Film | None = None
    ) -> Radiograph:
        """With the bone bright. `copy` stands in for the file on another machine."""
        image = (copy or self.source).read(spacing_mm or self.spacing_mm)
        if _digest(image) != self.digest:
            raise InputError("The file has changed since the study was set up.")
        return image.inverted() if self.finding.inverted else image


@dataclass(frozen=True)
class Survey:
    intake: Intake
    outcome: str
    view: Literal["lateral", "frontal"]
    films: tuple[StudyFilm, ...]
    excluded: tuple[Exclusion, ...]
    without_film: tuple[str, ...]  # the sheet's rows that no film matched
    simulated: bool

    def flow(self) -> Table:
        table = flow(len(self.films), self.excluded, len(self.without_film))
        if undated := sum(film.days_to_dxa is None for film in self.films):
            unchecked = f"Films kept with no known interval to their DXA: {undated:,}."
            return replace(table, note=f"{table.note} {unchecked}")
        return table


@dataclass(frozen=True)
class _Look:
    """What the survey needs of a film, which is all but its pixels."""

    subject: Subject
    taken: date | None
    simulated: bool
    digest: str
    spacing_mm: Spacing | None
    scanner: str
    finding: Finding


@dataclass(frozen=True)
class _Seen:
    film: StudyFilm
    rows: list[int]  # positions in the sheet
    header_id: str | None


def survey_films(
    source: Path, films: Sequence[Film], table: pd.DataFrame, intake: Intake, progress: Progress
) -> Survey:
    """`films` are those listed in `source`, a folder or a zip."""
    outcome = outcome_column(table, intake.outcome)
    rows = read_rows(table, outcome)
    matcher, matched, excluded = Matcher(rows), list[_Seen](), list[Exclusion]()
    simulated = are_simulated(row.patient for row in rows)
    looks = spread(_look, ((portable(film),) for film in films))
    for done, (film, image) in enumerate(zip(films, looks, strict=True)):
        progress(done / len(films), f"Reading film {done + 1:,} of {len(films):,}")
        name = film.name.removeprefix(f"{source.as_posix()}/").removeprefix(f"{source}/")
        if isinstance(image, str):
            excluded.append(Exclusion(name, "unreadable", image))
            continue
        header_id = image.subject.identifier
        if not (found := matcher.rows_for(film.name, name, header_id)):
            detail = f'The id in its header is "{header_id}".' if header_id else ""
            excluded.append(Exclusion(name, "unmatched", detail))
        elif matcher.is_anothers(header_id, rows[found[0]]):
            detail = "Its name and its header are those of different patients."
            excluded.append(Exclusion(name, "unmatched", detail))
        elif {image.subject.sex, rows[found[0]].values.get("sex")} == {"female", "male"}:
            detail = (
                f"Its header says {image.subject.sex}, and the row that it would match does not."
            )
            excluded.append(Exclusion(name, "unmatched", detail))
        else:
            simulated |= image.simulated
            entry = _described(film, name, image, [rows[at] for at in found], intake)
            matched.append(_Seen(entry, found, header_id))

    views = Counter(seen.film.finding.view for seen in matched)
    view = intake.view or ("frontal" if views["frontal"] > views["lateral"] else "lateral")
    entries = [seen.film for seen in matched]
    checks = (_ambiguous(matched), _identical(entries), *(_faults(f, view) for f in entries))
    first: dict[str, Exclusion] = {}
    for exclusion in (exclusion for check in checks for exclusion in check):
        first.setdefault(exclusion.name, exclusion)
    used = {position for seen in matched for position in seen.rows}
    return Survey(
        intake=intake,
        outcome=outcome,
        view=view,
        films=tuple(film for film in _by_person(matched) if film.name not in first),
        excluded=(*excluded, *first.values()),
        without_film=tuple(r.file or r.patient for at, r in enumerate(rows) if at not in used),
        simulated=simulated,
    )


def flow(kept: int, excluded: Sequence[Exclusion], rows_without_film: int) -> Table:
    """Counts alone, so that it can go into a report or a bundle."""
    counts, left = Counter(exclusion.reason for exclusion in excluded), kept + len(excluded)
    lines = [("Films found", "", f"{left:,}")]
    for reason in filter(counts.get, REASONS):
        left -= counts[reason]
        lines.append((REASONS[reason], f"{counts[reason]:,}", f"{left:,}"))
    note = f"Rows of the sheet that have no film: {rows_without_film:,}."
    return Table("Flow of films", note, ("Step", "Excluded", "Left"), tuple(lines))


def _look(film: Film) -> _Look | str:
    """Or why the film cannot be read."""
    try:
        image = film.read()
    except InputError as error:
        return str(error)
    return _Look(
        subject=image.subject,
        taken=image.taken,
        simulated=image.simulated,
        digest=_digest(image),
        spacing_mm=image.spacing_mm,
        scanner=image.scanner or f"{image.width} × {image.height} pixels",
        finding=find_knee(image),
    )


def _described(film: Film, name: str, image: _Look, rows: list[Row], intake: Intake) -> StudyFilm:
    def days(row: Row) -> int | None:
        taken = row.taken or image.taken
        return abs((row.dxa - taken).days) if row.dxa and taken else None

    rows = [row for row in rows if row.status] or rows
    if gaps := [gap for gap in map(days, rows) if gap is not None]:
        rows = [row for row in rows if days(row) == min(gaps)]  # of several scans, the nearest
    subject, row = image.subject, rows[0]
    header = {"age": subject.age, "sex": subject.sex, "weight_kg": subject.weight_kg}
    row = replace(
        row,
        patient=row.patient or subject.identifier or name,
        disputed=row.disputed or len({other.status for other in rows}) > 1,
        implant=any(other.implant for other in rows),
        values={key: value for key, value in header.items() if value} | row.values,
    )
    assumed = checked_spacing(intake.spacing) if intake.spacing else None
    return StudyFilm(
        name=name,
        file=str(film.source),
        member=film.member,
        digest=image.digest,
        row=row,
        spacing_mm=image.spacing_mm or assumed,
        scanner=row.scanner or image.scanner,
        finding=image.finding,
        days_to_dxa=days(row),
    )


def _by_person(matched: Sequence[_Seen]) -> Iterator[StudyFilm]:
    """A sheet may give each knee an id of its own. One person's films must still share a fold."""
    aliases: dict[str, set[str]] = defaultdict(set)
    for seen in matched:
        if seen.header_id:
            aliases[patient_key(seen.header_id)].add(patient_key(seen.film.row.patient))
    person: dict[str, set[str]] = {}
    for ids in aliases.values():
        if 1 < len(ids) <= _MOST_ALIASES:
            joined = ids.union(*(person.get(key, ()) for key in ids))
            person |= dict.fromkeys(joined, joined)
    for film in (seen.film for seen in matched):
        same = person.get(patient_key(film.row.patient), {film.row.patient})
        yield replace(film, row=replace(film.row, patient=min(same)))


def _digest(image: Radiograph) -> str:
    return hashlib.sha256(image.pixels.tobytes()).hexdigest()


def _ambiguous(matched: Sequence[_Seen]) -> Iterator[Exclusion]:
    uses = Counter(seen.rows[0] for seen in matched)
    for seen in matched:
        if (file := seen.film.row.file) and uses[seen.rows[0]] > 1:
            detail = f'"{file}" in the sheet fits several films. Give its folder too.'
            yield Exclusion(seen.film.name, "unmatched", detail)


def _identical(films: Iterable[StudyFilm]) -> Iterator[Exclusion]:
    """Of one patient's copies the first stays. Between patients there is no telling whose it is."""
    copies: dict[str, list[StudyFilm]] = defaultdict(list)
    for film in films:
        copies[film.digest].append(film)
    for group in (group for group in copies.values() if len(group) > 1):
        one_patient = len({patient_key(film.row.patient) for film in group}) == 1
        labels = ", with a conflicting label" * (len({film.row.status for film in group}) > 1)
        for film in group[one_patient and not labels :]:
            other = next(other.name for other in group if other is not film)
            yield Exclusion(film.name, "identical", f"The same image as {other}{labels}.")


def _faults(film: StudyFilm, view: str) -> Iterator[Exclusion]:
    row, days, seen = film.row, film.days_to_dxa or 0, film.finding.view
    faults = {
        "unlabelled": (row.status is None, ""),
        "conflict": (row.disputed, "The sheet gives this patient more than one bone status."),
        "interval": (days > _MOST_DAYS, f"{days:,} days."),
        "implant": (row.implant, "By the sheet."),
        "view": (seen != view, "No knee was found." if seen == "other" else f"It is {seen}."),
    }
    return (Exclusion(film.name, why, detail) for why, (fits, detail) in faults.items() if fits)
