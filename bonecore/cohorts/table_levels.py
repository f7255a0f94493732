"""A column of yes and no, or of a category's levels: in words, or in codes that need a legend."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np

from bonecore.clinical.variable import Value, Variable
from bonecore.cohorts.table_cells import amount, is_unknown
from bonecore.cohorts.table_columns import Column, Reader, Reading
from bonecore.cohorts.table_headers import Heading, squash
from bonecore.cohorts.table_questions import Question
from bonecore.errors import InputError

_WORDS = {
    "yes": "y true t 1 x positive pos present ja oui si sí sim 是",
    "no": "n false f 0 none never negative neg absent nein non não 否",
    "female": "f w woman women fem weiblich femme féminin femenino feminino mujer 女",
    "male": "m man men männlich homme masculin masculino hombre 男",
    "osteopenia": "osteopaenia osteopenic lowbonemass",
    "osteoporosis": "osteoporotic",
    "white": "caucasian nonhispanicwhite",
    "black": "africanamerican blackorafricanamerican nonhispanicblack",
    "hispanic": "latino latina hispanicorlatino",
}
_OWN_WORDS = {
    "smoker": {
        "yes": "current smoker currentsmoker",
        "no": "former ex past formersmoker exsmoker nonsmoker neversmoker neversmoked",
    },
    "glucocorticoids": {"yes": "current past former ever"},
    "postmenopausal": {"yes": "post postmenopausal", "no": "pre premenopausal"},
}

Legend = dict[str, str]  # from a code to its level, or to "" for unknown


def read_levels(reader: Reader, column: Column, heading: Heading) -> Reading:
    variable, key = heading.variable, f"{heading.variable.name}.codes"
    words, levels = vocabulary(variable), _levels(variable)
    codes = list(map(code_of, column.texts))
    counts: Counter[str] = Counter()
    for text, code, count in zip(column.texts, codes, np.bincount(column.rows), strict=True):
        if not is_unknown(text):
            counts[code] += int(count)

    legend = {code: words[code_of(word)] for code, word in heading.legend if code_of(word) in words}
    if key in reader.answers or (not legend and _is_coded(counts, variable, words)):
        found = sorted(counts)
        text = f'"{column.header}" is coded {", ".join(found[:8])}. What does each code mean?'
        reader.asked.append(Question(key, text, _likely_legends(found, variable), variable.name))
        if key not in reader.answers:
            return column.held_back("a code for what?")
        legend = _legend(key, reader.answers[key], variable)
    if legend:  # a number that it leaves out no longer has its usual meaning
        words = {word: level for word, level in words.items() if not word.isdigit()} | legend

    def value(text: str, code: str) -> Value:
        level = text if text in levels and not legend else words.get(code)
        if level is None and not is_unknown(text):
            return f"{text} (not among the codes)" if legend else text
        if not level:
            return None
        return float(level == "yes") if variable.kind == "yes_no" else level

    how = ", ".join(f"{code} is {level or 'unknown'}" for code, level in legend.items())
    return Reading(column.spread(list(map(value, column.texts, codes, strict=True))), how)


def code_of(text: str) -> str:
    """The form under which a cell is looked up: `Yes.` is `yes`, and `1.0` is `1`."""
    found = amount(text)
    if found and not (found.unit or found.is_limit):
        return f"{found.number:.15g}"
    # "No?" is no answer, and "A+" is not "A-".
    keeps_marks = any(character.isdigit() for character in text) or text.endswith(("?", "+", "-"))
    return text if keeps_marks else squash(text) or text


def _levels(variable: Variable) -> tuple[str, ...]:
    return ("yes", "no") if variable.kind == "yes_no" else variable.levels


def vocabulary(variable: Variable) -> Legend:
    levels, own = _levels(variable), _OWN_WORDS.get(variable.name, {})
    usual = {
        word: level
        for level in levels
        for word in f"{_WORDS.get(level, '')} {own.get(level, '')}".split()
    }
    return usual | {code_of(level): level for level in levels}


def _is_coded(counts: Counter[str], variable: Variable, words: Legend) -> bool:
    if variable.name == "sex" and set(counts) == {"h", "m"}:  # hombre and mujer
        return True
    if not all(map(str.isdigit, counts)) or counts.keys() <= words.keys():
        return False
    if variable.kind == "yes_no":  # among 0s and 1s, a lone 2 is a slip; more are a third code
        return counts["2"] > ("0" in counts)
    return not any(map(str.isdigit, words))


def _likely_legends(codes: list[str], variable: Variable) -> tuple[str, ...]:
    """Any other can be written in the same way."""
    levels = _levels(variable)
    orders: list[Sequence[str]] = [levels, levels[::-1]]
    if variable.kind == "yes_no" and "0" in codes:
        orders = [("no", *rest) for rest in product(levels, (*levels, "unknown"))]
    legends = (",".join(map(":".join, zip(codes, order, strict=False))) for order in orders)
    return tuple(dict.fromkeys(legends))


def _legend(key: str, answer: str, variable: Variable) -> Legend:
    """From such as `1:male,2:female,9:unknown`."""
    legend, words, levels = {}, vocabulary(variable), _levels(variable)
    for pair in answer.split(","):
        code, _, word = (part.strip() for part in pair.replace("=", ":").partition(":"))
        if not code or not word or not (code_of(word) in words or is_unknown(word)):
            raise InputError(
                f'{key}: "{pair}" is not a code and its meaning, such as 1:{levels[0]}. '
                f"The meanings are: {', '.join(levels)}, unknown."
            )
        legend[code_of(code)] = words.get(code_of(word), "")
    return legend
