"""Finds dates that name a day without doubt. 01/02/2024 does not."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from arcomem.triples.vocabulary import mint
from arcomem_modules.entities.mentions import Entity, Mention

_MONTHS = "January February March April May June July August September October November December"
_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTHS.lower().split(), 1)
    for spelling in (name, name[:3], name.replace("september", "sept"))
}
_MONTH = rf"(?P<month>{'|'.join(_NUMBERS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_REACH = 40  # characters from the start of a date to its year

# A text has few years, and they are quick to find. Only around them is a date looked for.
_YEAR = re.compile(r"[12](?<![\w.][12])\d\d\d(?!\w)")
_AFTER = re.compile(r"-(?P<month>\d\d)-(?P<day>\d\d)(?!\d|-\d)")
_BEFORE = [
    re.compile(rf"\b{_DAY}(?:\s+of\s+|\s+|-){_MONTH}(?:,?\s+|-)\Z", re.IGNORECASE | re.ASCII),
    re.compile(rf"\b{_MONTH}\s+{_DAY}(?:,\s*|\s+)\Z", re.IGNORECASE | re.ASCII),
]


def find_dates(text: str) -> Iterator[Mention]:
    text = text.replace("\xa0", " ")
    for year in _YEAR.finditer(text):
        begin, end = year.span()
        before = (pattern.search(text, max(0, begin - _REACH), begin) for pattern in _BEFORE)
        if rest := _AFTER.match(text, end) or next(filter(None, before), None):
            month = _NUMBERS.get(rest["month"].lower()) or int(rest["month"])
            with suppress(ValueError):  # such as the 31st of April
                day = date(int(year[0]), month, int(rest["day"]))
                entity = Entity(mint("date", str(day)), "Date", str(day), day)
                yield Mention(min(begin, rest.start()), max(end, rest.end()), entity)
