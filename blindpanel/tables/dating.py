"""Columns of dates, in the many ways that people and programs write them."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

from blindpanel.errors import Question
from blindpanel.tables.table import Table, name_lines

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = DATE_ORDERS = ("day-first", "month-first", "year-first")

_TIME = re.compile(
    r"(?:T|,?\s+(?:at\s+|@\s+)?)(?P<hour>\d\d?)[:h.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:(?P<utc>Z|UTC|GMT)|[A-Z]{2,3}T|Uhr)?"
    r"\s*(?P<offset>[-+]\d\d(?::?\d\d)?)?(?=\s+\d{4}$|$)",
    re.I,
)
_IN_FIGURES = re.compile(r"(\d{1,4})([-/. 年년]) ?(\d\d?)[-/. 月월] ?(\d{1,4})[.日일]?")
_MONTH_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da")
_LONGEST = 60
_EXCEL_DAY_ZERO = datetime(1899, 12, 30)


def dates(table: Table, column: str, order: str | None = None) -> list[str]:
    """ISO 8601, or "" where a cell is empty. A time keeps its offset: the local hour may matter to a rater."""
    return settled_dates(table, column, order)[0]


def settled_dates(table: Table, column: str, order: str | None) -> tuple[list[str], str | None]:
    """Also the order of day and month that was used, where it mattered. The whole column settles 01/02/2024."""
    if order is not None and order not in DATE_ORDERS:
        raise Question("That is not an order of day and month.", option="date_order", choices=DATE_ORDERS)
    cells = table.column(column)
    readings = {cell: _readings(cell, order) for cell in set(cells) if cell}
    if unread := [row for row, cell in enumerate(cells) if cell and not readings[cell]]:
        fault = f"is not a {order} date" if order else "is not a date"
        raise table.refuse(column, unread, fault, "Write it as 2024-01-31, or leave the cell empty.")
    possible = [one for one in DATE_ORDERS if all(one in found for found in readings.values())]
    if not possible:
        against = [[row for row, cell in enumerate(cells) if cell and one not in readings[cell]] for one in DATE_ORDERS]
        fault = "has day and month in another order than other lines"
        fewest = min(against, key=len)
        raise table.refuse(column, fewest, fault, "Write all dates as 2024-01-31.")
    unsure = {cell for cell, found in readings.items() if len({found[one] for one in possible}) > 1}
    if unsure:
        lines = name_lines([line for line, cell in zip(table.lines, cells, strict=True) if cell in unsure])
        message = f"In {lines}, “{table.label(column)}” is ambiguous: the day or the month could come first."
        raise Question(message, option="date_order", choices=possible)
    used = possible[0]
    return [readings[cell][used] if cell else "" for cell in cells], used if len(possible) == 1 else None


def is_date(cell: str) -> bool:
    return bool(_readings(cell, None))


def _readings(cell: str, order: str | None) -> dict[str, str]:
    """The cell's date under each order that it could have been written in."""
    if len(cell) > _LONGEST:
        return {}
    orders = [order] if order else DATE_ORDERS
    try:
        if plain := _without_order(cell):
            return dict.fromkeys(orders, _iso(plain))
        clock = _TIME.search(cell)
        days = _days(cell[: clock.start()] + cell[clock.end() :] if clock else cell, order)
        return {
            one: _iso(datetime.combine(day, _time(clock)) if clock else day)
            for one, day in days.items()
            if one in orders
        }
    except (ValueError, OverflowError):
        return {}


def _iso(moment: date) -> str:
    if not isinstance(moment, datetime):
        return moment.isoformat()
    # Spreadsheets and databases write a plain date as midnight.
    if moment.time() == time() and not moment.tzinfo:
        return moment.date().isoformat()
    return moment.isoformat(timespec="seconds")


def _without_order(cell: str) -> datetime | None:
    """ISO 8601, Excel's day numbers, and Unix time in seconds or milliseconds."""
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", cell):
        return _EXCEL_DAY_ZERO + timedelta(seconds=round(float(cell.replace(",", ".")) * 86400))
    if unix := re.fullmatch(r"(?:/Date\()?(\d{10})(?:\d{3}|\.\d+)?(?:\)/)?", cell):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    try:
        return datetime.fromisoformat(cell) if cell.startswith(("19", "20")) else None
    except ValueError:
        return None


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    zone = clock["offset"] or ("Z" if clock["utc"] else "")
    return time.fromisoformat(f"{hour:02}:{clock['minute']}:{clock['second'] or '00'}{zone}")


def _days(text: str, order: str | None) -> dict[str, date]:
    if not (figures := _IN_FIGURES.fullmatch(text)):
        return dict.fromkeys(DATE_ORDERS, _with_month_name(text))
    first, mark, second, third = figures.groups()
    if len(first) == 4:
        return dict.fromkeys(DATE_ORDERS, _date(first, second, third))
    spellings = {DAY_FIRST: (third, second, first), MONTH_FIRST: (third, first, second)}
    # Nobody writes 24/01/31 unless they say so; 24-01-31 is common enough to ask about.
    if len(third) <= 2 and (order or mark == "-"):
        spellings[YEAR_FIRST] = (first, second, third)
    days = {}
    for one, parts in spellings.items():
        try:
            days[one] = _date(*parts)
        except ValueError:
            continue
    return days


def _date(year: str, month: str | int, day: str) -> date:
    if len(year) not in (2, 4):
        raise ValueError
    return date(datetime.strptime(year, "%y").year if len(year) == 2 else int(year), int(month), int(day))


def _with_month_name(text: str) -> date:
    """3 March 2024, Mar 3rd, 2024, 03-Mar-24, Sunday 3 March 2024."""
    day, year = re.findall(r"\d+", text)
    words = re.findall(r"[^\W\d_]+", text.casefold())
    months = [_months()[word] for word in words if word in _months()]
    # A weekday, "th" and "of" may go with it. More words make it a sentence.
    if not months or len(words) > 4:
        raise ValueError
    # The last, because "mar" is also Tuesday in several languages.
    return _date(day, months[-1], year) if len(day) == 4 else _date(year, months[-1], day)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in _MONTH_LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
