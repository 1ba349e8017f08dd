"""Finding a mention that a spreadsheet has made a date or a number of: `March 3` becomes `03-Mar`."""

import re
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

Place = tuple[int, int]

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in _MONTHS)}|sept)\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_YEAR = r"(?:\.?,? \d{4}|[-/]\d{4}|[-/]\d\d)\b"
_TIME = r"\d\d?(?::\d\d){0,2} ?[ap]m\b|\d\d?(?::\d\d){1,2}"
_DAYS = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}",
    rf"{_DAY}\.?[-/ ](?:of )?{_MONTH}(?:{_YEAR})?",
    rf"{_MONTH}\.?[-/ ]{_DAY}(?:{_YEAR})?",
    rf"{_MONTH}{_YEAR}",
    r"\d{1,4}[-/]\d{1,4}",
)
_DATE = re.compile(rf"(?<!\w)(?:(?:{'|'.join(_DAYS)})(?:[ T](?:{_TIME}))?|{_TIME})(?!\w)", re.IGNORECASE)
_DAY_ZERO = date(1899, 12, 30)
_SIGN = "[$€£¥₹%]"
_NUMBER = re.compile(
    rf"(?P<before>{_SIGN} ?)?(?<![\d.,])(?P<digits>\d++(?:[.,\xa0\u202f]\d++)*+)"
    rf"(?P<power>E[-+]?\d\d?)?(?P<after> ?{_SIGN})?",
    re.IGNORECASE,
)


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(_plainly_spaced(cell).strip()) is not None


def _plainly_spaced(text: str) -> str:
    """Web pages and word processors put no-break spaces into dates. The offsets stay."""
    return text.replace("\xa0", " ").replace("\u202f", " ")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def converted_places(text: str, cell: str, quoted: list[Place]) -> list[Place]:
    """Where the text has the cell's date or number, if always in one spelling that is not the cell's own.

    `quoted` are the places of the cell's own characters. They may be a part of it: `18` of `18.00`.
    """
    if is_date(cell) and not quoted:
        parts = _date_parts(cell)
        dates = ((one.span(), _date_parts(one[0])) for one in _DATE.finditer(_plainly_spaced(text)))
        places = [place for place, own in dates if own and own <= parts]  # A spreadsheet adds the year.
    elif number := _NUMBER.fullmatch(cell):
        equal = (one for one in _NUMBER.finditer(text) if _is_equal(one, number))
        places = [_with_signs(one, number) for one in equal]
        is_serial = re.fullmatch(r"[2-5]\d{4}", cell)  # A date that has lost its format.
        if is_serial and not places and not quoted:
            return converted_places(text, str(_DAY_ZERO + timedelta(int(cell))), [])
    else:
        return []
    spellings = {text[start:end] for start, end in places}
    is_quoted = bool(quoted) and cell in spellings
    return places if len(spellings) == 1 and not is_quoted else []


def _date_parts(written: str) -> Counter[tuple[str, int]]:
    """In no order, because 3/4 is March to some and April to others. The text decides."""
    written = _plainly_spaced(written).lower()
    parts: Counter[tuple[str, int]] = Counter()
    if time := re.search(_TIME, written):
        hour, minute, *_ = [*map(int, re.findall(r"\d+", time[0])), 0]
        if time[0].endswith("m"):
            hour = hour % 12 + 12 * time[0].endswith("pm")
        parts["minute", 60 * hour + minute] += 1
        written = written[: time.start()]
    parts.update(("date", int(number) % 100) for number in re.findall(r"\d+", written))
    parts.update(("date", number) for number, name in enumerate(_MONTHS, 1) if name[:3] in written)
    return parts


def _values(digits: str) -> set[Decimal]:
    """With a decimal point, and with a decimal comma."""
    digits = "".join(digits.split())
    values = set()
    for thousands, point in (",.", ".,"):
        if re.fullmatch(rf"\d+([{thousands}]\d{{3}})*([{point}]\d+)?", digits):
            values.add(Decimal(digits.replace(thousands, "").replace(point, ".")))
    return values


def _is_equal(found: re.Match[str], cell: re.Match[str]) -> bool:
    if not cell["power"]:
        return not _values(found["digits"]).isdisjoint(_values(cell["digits"]))
    # A long number is saved as 4.00638E+12, so only its first digits can be compared.
    decimals = len(cell["digits"][2:])
    shown = {value.scaleb(int(cell["power"][1:])) for value in _values(cell["digits"])}
    return any(Decimal(f"{value:.{decimals}E}") in shown for value in _values(found["digits"]))


def _with_signs(found: re.Match[str], cell: re.Match[str]) -> Place:
    """A currency or percent sign belongs to the mention if the cell has it too."""
    start, end = found.span("digits")
    if found["before"] and found["before"].strip() in cell[0]:
        start = found.start()
    if found["after"] and found["after"].strip() in cell[0]:
        end = found.end()
    return start, end
