"""The osteoarthritis preset on NHANES 1999-2004, where the joint that hurts stands in for X-ray."""

from pathlib import Path

from bonecore.bundles.card import Labels
from bonecore.bundles.model import Model
from bonecore.cohorts.nhanes import CREDIT
from bonecore.cohorts.nhanes_joint_pain import OUTCOME, nhanes_joint_pain
from bonecore.studies.export import study_model
from bonecore.studies.recipes import _nhanes
from bonecore.studies.run import run_study
from bonecore.studies.settings import Settings

SETTINGS = Settings(
    OUTCOME,
    exclude=("cycle", "weight_kg", "height_cm"),  # the paper keeps BMI in place of the last two
    kinds=("decision-tree", "logistic", "xgboost", "catboost"),
    protocol="osteoarthritis",
)


def build(data: Path) -> Model:
    with _nhanes.nhanes_folder(data) as folder:
        people = nhanes_joint_pain(folder)
    result = run_study(people, SETTINGS)
    # CatBoost without SMOTE ships wherever it ranks: differences this small are noise.
    model = study_model(result, "hip-or-knee", "catboost")
    return model.with_card(
        title="Hip or knee, in osteoarthritis",
        intended_use="Research: trying the osteoarthritis paper's triage, of which joint to X-ray "
        "first, on public data. A hospital trains its own on the Study page.",
        method=f"{model.card.method} {len(SETTINGS.kinds)} of the preset's 7 kinds were compared.",
        data=f"{len(result.cohort.y):,} US adults with osteoarthritis, pain in a hip or a knee but "
        f"not both, and every input, from the {CREDIT}: 1999-2004.",
        labels=Labels("other", "The joint that the person named as painful in the past year."),
        limits=(
            "The osteoarthritis and the site of pain are self-reported. No joint was imaged, and "
            "the paper's patients were in hospital for surgery.",
            "NHANES lacks two of the paper's inputs: ESR and days in hospital.",
            _nhanes.LIMITS[1],
            *(guard.message for guard in result.cohort.guards if guard.kind != "leak"),  # the id
        ),
        # The survey's oldest age, 85, stands for everyone older.
        ranges=model.card.ranges | {"age": (model.card.ranges["age"][0], _nhanes.AGES[1])},
        tables=model.card.tables[:-1],  # the last is a command that needs the user's own table
        outcome="",
    )
