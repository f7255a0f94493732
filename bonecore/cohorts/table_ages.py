"""Ages from dates of birth."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pandas as pd

from bonecore.cohorts.table_columns import Column, Reader, Reading
from bonecore.cohorts.table_questions import Question

_ORDERS = ("day-first", "month-first")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"[T ]\d\d?:\d\d.*")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)")
_EXCEL_EPOCH = date(1899, 12, 30)

# The date if days come first, and if months do. Most ways of writing one make them equal.
_BothWays = tuple[date | None, date | None]


def read_ages(reader: Reader, birth: Column, visit: Column | None, today: date) -> Reading:
    """Whole years, on the day of the visit where the table has one."""
    dates = _dates(birth, visit, today)
    orders = _possible_orders(reader, dates)
    if len(orders) > 1:
        reader.ask(_order_question(dates))
        return birth.held_back("day or month first?")

    born, years = _born_and_years(birth, visit, today, dates, orders[0])
    how = f'years from birth to "{visit.header}"' if visit else "years from birth to today"
    # As text, lest a year of birth or a spreadsheet's day number be taken for the age itself.
    unread = birth.held_back("date of birth").values
    if visit:
        unread = unread.mask(born.notna(), birth.held_back("no date of visit").values)
    if (years.isna() & unread.notna()).any():
        years = years.astype(object).fillna(unread)
    return Reading(years, how)


def check_ages(
    reader: Reader, given: pd.Series, birth: Column, visit: Column | None, today: date
) -> Reading:
    """The ages that a table gives, with gaps filled from the dates and contradictions held back."""
    if not visit and given.notna().all():
        return Reading(given)
    dates = _dates(birth, visit, today)
    orders = _possible_orders(reader, dates)
    each_way = [_born_and_years(birth, visit, today, dates, order)[1] for order in orders]
    low, high = np.minimum(each_way[0], each_way[-1]), np.maximum(each_way[0], each_way[-1])
    stated = pd.to_numeric(given, errors="coerce")
    # A year either way is rounding, or a birthday between the referral and the visit.
    differs = (stated < low - 1) | (stated >= high + 2)
    gaps = given.isna() & low.notna()

    ages, wrong = given.astype(object), differs & bool(visit)
    if not visit and differs.sum() > (stated + low).count() / 2:
        # The list is an old one, and an age today would not be of the same day as its weights.
        held, why = gaps, "no date of visit"
    else:
        held, why = gaps & (low != high), "day or month first?"
    ages[gaps] = low[gaps]
    ages[held] = birth.held_back(why).values[held]
    ages[wrong] = [
        f'{age:g} (but {years:g} by "{birth.header}")'
        for age, years in zip(stated[wrong], low[wrong], strict=True)
    ]
    counts = {"filled in": (gaps & ~held).sum(), "in doubt": (held | wrong).sum()}
    how = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return Reading(ages.infer_objects(), how)


def _dates(birth: Column, visit: Column | None, today: date) -> dict[str, _BothWays]:
    return {text: both_ways(text, today) for text in birth.texts + (visit.texts if visit else [])}


def _born_and_years(
    birth: Column, visit: Column | None, today: date, dates: dict[str, _BothWays], month_first: bool
) -> tuple[pd.Series, pd.Series]:
    def stamps(column: Column) -> pd.Series:
        ways = (dates[text] for text in column.texts)
        return column.spread([_stamp(both[month_first] or both[not month_first]) for both in ways])

    born = stamps(birth)
    return born, ((stamps(visit) if visit else _stamp(today)) - born) // 10_000


def _possible_orders(reader: Reader, dates: dict[str, _BothWays]) -> list[bool]:
    """Whether months come first. One 25/02/1950 settles it, unless another date contradicts it."""
    evident = {both[0] is None for both in dates.values() if both.count(None) == 1}
    if not _doubts(dates):
        return [True in evident]
    if answer := _order_question(dates).answer_in(reader.answers):
        return [answer == "month-first"]
    return list(evident) or [False, True]


def _doubts(dates: dict[str, _BothWays]) -> list[str]:
    return [text for text, both in dates.items() if all(both) and both[0] != both[1]]


def _order_question(dates: dict[str, _BothWays]) -> Question:
    text = f"Does the date {_doubts(dates)[0]} have the day or the month first?"
    return Question("dates", text, _ORDERS, "age")


def both_ways(text: str, today: date) -> _BothWays:
    text = _TIME.sub("", unicodedata.normalize("NFKC", text)).lower()
    # A spreadsheet's count of days. One that looks like a year is more likely that.
    if re.fullmatch(r"(\d{5}|[3-9]\d{3})(\.\d+)?", text):
        return (_EXCEL_EPOCH + timedelta(int(float(text))),) * 2
    parts = _PART.findall(re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    numbers = [number for number, _ in parts if number]
    months = [str(_MONTHS.index(word[:3]) + 1) for _, word in parts if word[:3] in _MONTHS]
    if len(parts) != 3 or len(numbers + months) != 3 or len(months) > 1:
        return None, None
    first, second, last = (numbers[0], months[0], numbers[1]) if months else numbers
    if len(first) == 4:
        return (_date(first, second, last, today),) * 2
    day_first = _date(last, second, first, today)
    if months or "." in text:  # nobody writes the month first with points
        return day_first, day_first
    return day_first, _date(last, first, second, today)


def _date(year: str, month: str, day: str, today: date) -> date | None:
    with suppress(ValueError, OverflowError):
        if len(year) == 2:  # the latest such year, allowing for next year's appointments
            return date(today.year + 1 - (today.year + 1 - int(year)) % 100, int(month), int(day))
        if len(year) == 4:
            return date(int(year), int(month), int(day))
    return None


def _stamp(day: date | None) -> float:
    """As yyyymmdd, so that a difference holds whole years in its ten thousands."""
    return day.year * 10_000.0 + day.month * 100 + day.day if day else np.nan
