"""A filtered cohort with the user's choices, and all of it as one offline file."""

from collections.abc import Sequence
from dataclasses import dataclass

from bonecore.assessment.evidence import evidence
from bonecore.bundles.model import Model
from bonecore.charts.chart import Chart
from bonecore.charts.dependence import dependence
from bonecore.charts.importance import beeswarm
from bonecore.charts.sankey import variable_sankey
from bonecore.explain.cohort import Cohort, Filter
from bonecore.explain.flows import Flows
from bonecore.models.fitted.t_score import TScorePredictor
from bonecore.reports.cohort import comparisons, patients
from bonecore.reports.cohort.scored import ScoredTable
from bonecore.reports.html import Block, Section, offline_html
from bonecore.validation.shift import shifts

FEWEST_PATIENTS = 10  # below this a summary says little, and gives its patients away
_SHIFTS_NAMED = 4
_EXPORTED_ERRORS = 25


@dataclass
class Choices:
    """What the user last chose. A `View` replaces whatever its cohort does not offer."""

    target: str = ""
    variable: str = ""
    colour_by: str = "sex"
    split_by: str = "rheumatoid_arthritis"
    groups: int = 4
    rival: ScoredTable | None = None


class View:
    def __init__(
        self,
        scored: ScoredTable,
        cohort: Cohort,
        source: str,
        filters: Sequence[Filter],
        choices: Choices,
    ) -> None:
        """`cohort` is already filtered, and `source` is a sentence on where it came from."""
        self.scored, self.model, self.cohort = scored, scored.model, cohort
        self.source, self.filters, self.choices = source, filters, choices
        self.targets = (*self.model.classes[::-1], *self.model.pairs)
        choices.target = _offered(choices.target, self.targets)
        self.inputs = [name for name in self.model.predictor.inputs if name in cohort.variables]
        choices.variable = _offered(choices.variable, self.inputs)
        choices.colour_by = _offered(choices.colour_by, list(cohort.variables))
        choices.split_by = _offered(choices.split_by, list(cohort.variables))
        if choices.rival and (
            choices.rival.source is not scored.source
            or choices.rival.model.predictor is self.model.predictor
            or choices.rival.model.classes != self.model.classes
        ):
            choices.rival = None

    def shift_notice(self) -> str:
        """How the patients differ from those the model learned from; empty if they do not."""
        trained = self.scored.trained_on
        found = (
            [] if trained is None else shifts(self.cohort.numbers, trained, self.model.variables)
        )
        if not found:
            return ""
        more = f"; and {len(found) - _SHIFTS_NAMED} more" if len(found) > _SHIFTS_NAMED else ""
        return (
            "These patients differ from those the model learned from, so its card may not hold for "
            f"them: {'; '.join(map(str, found[:_SHIFTS_NAMED]))}{more}."
        )

    def ranking_shift(self) -> list[Block]:
        blocks = comparisons.ranking_shift(self.cohort)
        if isinstance(self.model.predictor, TScorePredictor):
            blocks.append(
                "This model reads every state off one estimated T-score, so its rankings can "
                "differ only a little. A model with a classifier for each pair, such as the "
                "CNN-SVM, is the fairer test of whether the drivers change with the stage."
            )
        return blocks

    def dependence(self, *, dots: bool = True) -> Chart:
        variable = next(v for v in self.model.variables if v.name == self.choices.variable)
        second = self.cohort.variables[self.choices.colour_by]
        return dependence(self.cohort, variable, second, self.choices.target, dots=dots)

    def models(self) -> list[Block]:
        rival = self.choices.rival
        if rival is None:
            return []
        theirs = rival.cohort(None).measured_as(self.cohort)
        names = (self.model.name, rival.model.name)
        names = (names[0], f"{names[1]}, second") if names[0] == names[1] else names
        return comparisons.models(self.cohort, theirs, names, self.choices.target)

    def html(self, *, patient_rows: bool) -> bytes:
        """Without `patient_rows` it holds no identifier, and no mark for any one patient."""
        from bonecore.reports.cohort.table_one import table_one

        cohort, model, choices = self.cohort, self.model, self.choices
        swarms = [beeswarm(cohort.explanations, t) for t in target_sets(model) if patient_rows]
        sections = [
            Section("", self._about(patient_rows)),
            Section("Flows", [*_sankeys(model, cohort.flows), patients.routes(cohort)]),
            Section("Importance", [*swarms, *_bars(model, cohort.flows)]),
            Section("Ranking shift", self.ranking_shift() if model.pairs else []),
            Section("Dependence", [self.dependence(dots=patient_rows)]),
            Section("Subgroups", comparisons.subgroups(cohort, choices.split_by, choices.target)),
            Section("Models", self.models()),
            Section("Methods", [comparisons.methods(self.scored, cohort, choices.target)]),
            Section("Groups", patients.groups(cohort, choices.target, choices.groups)),
            Section("Table 1", [table_one(cohort)]),
        ]
        if patient_rows and len(errors := patients.worst_errors(cohort)[:_EXPORTED_ERRORS]):
            sections.append(Section("Worst errors", [patients.patient_list(cohort, errors, "")]))
        return offline_html(f"{len(cohort):,} patients explained by {model.name}", sections)

    def _about(self, patient_rows: bool) -> list[Block]:
        explained, count = len(self.cohort.explanations), len(self.cohort)
        lines = [
            self.source,
            self.filters and f"Filters: {'; '.join(map(str, self.filters))}.",
            explained < count and f"SHAP values are for a random {explained:,} of the {count:,}.",
            model_line(self.model),
            self.shift_notice(),
            "This file holds values of single patients: treat it as patient data."
            if patient_rows
            else "This file holds summaries only, and no patient's row.",
        ]
        return [line for line in lines if isinstance(line, str) and line]


def training_html(model: Model, flows: Flows) -> bytes:
    """What a bundle keeps of the patients it learned from."""
    sections = [
        Section("", [model.card.data, model_line(model)]),
        Section("Flows", _sankeys(model, flows)),
        Section("Importance", _bars(model, flows)),
    ]
    return offline_html(f"What {model.name} learned", sections)


def model_line(model: Model) -> str:
    return f"Model: {model.name}, {model.card.trained}. {evidence(model.card).summary}"


def target_sets(model: Model) -> list[tuple[str, ...]]:
    """The targets that are drawn side by side. Of two classes, one is the other's mirror."""
    return [model.pairs, model.classes] if model.pairs else [model.classes[-1:]]


def _sankeys(model: Model, flows: Flows) -> list[Block]:
    return [variable_sankey(flows, model.variables, model.classes, p) for p in (None, *model.pairs)]


def _bars(model: Model, flows: Flows) -> list[Block]:
    sets = target_sets(model)
    return [comparisons.importance(flows, model.variables, model.classes, t) for t in sets]


def _offered(choice: str, options: Sequence[str]) -> str:
    return choice if choice in options else options[0]
