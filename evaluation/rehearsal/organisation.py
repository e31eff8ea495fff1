"""An invented organisation, as the files that a real one would bring."""

import csv
import io
import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from anyascii import anyascii

from evaluation.rehearsal import vocabulary
from evaluation.rehearsal.invented_scenarios import INDICATOR_WEIGHTS, SCENARIOS
from evaluation.rehearsal.vocabulary import Observation

# From best to worst.
TOOLS = ("Larkspur", "Tidewatch", "Quillon")
# Each scenario's underlying severity, 0 to 10, for simulated experts.
SCENARIO_SEVERITY = {f"S{number:02}": scenario.severity for number, scenario in enumerate(SCENARIOS, 1)}

_SHARE_OF_INTEREST = 0.025
_ROWS_EACH = 6
_TEAM_SIZE = 9
_WORKING_DAYS = [day.isoformat() for n in range(364) if (day := date(2025, 1, 2) + timedelta(n)).weekday() < 5]


@dataclass(frozen=True, repr=False)
class Organisation:
    """Each file is CSV in UTF-8, with the person in the column employee_id."""

    roster: bytes
    scores: dict[str, bytes]
    cases: bytes
    outcomes: bytes
    of_interest: set[str]


@dataclass(frozen=True)
class _Employee:
    id: str
    given: str
    name: str
    user: str
    role: str
    department: str


def invent_organisation(size: int = 5000, seed: int | str = 1) -> Organisation:
    rng = random.Random(seed)
    staff = _invent_staff(size, rng)
    of_interest = {person.id for person in rng.sample(staff, math.ceil(size * _SHARE_OF_INTEREST))}
    roster, cases = [], []
    scores: dict[str, list[tuple[str, str]]] = {tool: [] for tool in TOOLS}
    for person, manager, colleague in _with_workmates(staff, rng):
        supervisor = "" if manager is person else manager.name
        email = f"{person.user}@example.com"
        roster.append((person.id, person.name, email, person.user, person.role, person.department, supervisor))

        concerning = rng.choice((2, 3, 3, 4, 4)) if person.id in of_interest else 0
        ambiguous = rng.choices((0, 1, 2, 3), (66, 24, 8, 2))[0] if not concerning else rng.randrange(2)
        blanks = _Blanks(person, "the head of department" if manager is person else manager.name, colleague, rng)
        days = sorted(rng.sample(_WORKING_DAYS, _ROWS_EACH))
        for day, (source, sentence) in zip(days, _history(concerning, ambiguous, rng), strict=True):
            text = sentence.format_map(blanks)
            cases.append((person.id, person.role, person.department, day, source, text[0].upper() + text[1:]))
        for tool, score in zip(TOOLS, _scores(concerning, ambiguous, rng), strict=True):
            scores[tool].append((person.id, score))

    return Organisation(
        roster=_csv(("employee_id", "name", "email", "username", "role", "department", "supervisor"), roster),
        scores={tool: _csv(("employee_id", "score"), rows) for tool, rows in scores.items()},
        cases=_csv(("employee_id", "role", "department", "date", "source", "observation"), cases),
        outcomes=_csv(("employee_id", "outcome"), ((person.id, int(person.id in of_interest)) for person in staff)),
        of_interest=of_interest,
    )


def invent_scenarios() -> bytes:
    """Written scenarios, with the outputs of two models: the gravest indicator's weight, and the sum of them all."""
    rows = []
    for name, (_, indicators, text) in zip(SCENARIO_SEVERITY, SCENARIOS, strict=True):
        weights = [INDICATOR_WEIGHTS[each] for each in indicators]
        rows.append((name, text, ";".join(indicators), max(weights), sum(weights)))
    return _csv(("scenario", "text", "indicators", "gravest_indicator", "weighted_model"), rows)


def _invent_staff(size: int, rng: random.Random) -> list[_Employee]:
    shares = [share for share, _, _ in vocabulary.DEPARTMENTS.values()]
    namesakes: dict[str, int] = {}
    staff = []
    for number, department in enumerate(rng.choices(list(vocabulary.DEPARTMENTS), shares, k=size), 10001):
        given = rng.choice(vocabulary.GIVEN_NAMES)
        family = rng.choice(vocabulary.FAMILY_BEGINNINGS) + rng.choice(vocabulary.FAMILY_ENDINGS)
        user = anyascii(given[0] + family).lower()
        namesakes[user] = namesakes.get(user, 0) + 1
        if namesakes[user] > 1:
            user += str(namesakes[user])
        role = rng.choice(vocabulary.DEPARTMENTS[department][1])
        staff.append(_Employee(f"E{number}", given, f"{given} {family}", user, role, department))
    return staff


def _with_workmates(staff: list[_Employee], rng: random.Random) -> Iterable[tuple[_Employee, _Employee, str]]:
    """Each person with their manager and a colleague's name. A department's first person heads it."""
    departments: dict[str, list[_Employee]] = {}
    places = []
    for person in staff:
        members = departments.setdefault(person.department, [])
        places.append(len(members))
        members.append(person)
    for person, place in zip(staff, places, strict=True):
        members = departments[person.department]
        manager = members[max(place - 1, 0) // _TEAM_SIZE]
        near = [
            other for other in members[max(place - 4, 0) : place + 5] if other is not person and other is not manager
        ]
        yield person, manager, rng.choice(near).name if near else "a colleague"


def _history(concerning: int, ambiguous: int, rng: random.Random) -> list[Observation]:
    """The same number of rows for everyone, so that length says nothing."""
    topics = rng.sample(vocabulary.ROUTINE, _ROWS_EACH - concerning - ambiguous)
    history = [rng.choice(topic) for topic in topics]
    for observation in rng.sample(vocabulary.AMBIGUOUS, ambiguous):
        history.insert(rng.randint(0, len(history)), observation)
    if concerning:
        story = rng.choice(vocabulary.STORIES)
        stages = sorted(rng.sample(range(len(story)), concerning))
        for place, stage in zip(sorted(rng.sample(range(1, _ROWS_EACH), concerning)), stages, strict=True):
            history.insert(place, rng.choice(story[stage]))
    return history


def _scores(concerning: int, ambiguous: int, rng: random.Random) -> tuple[str, str, str]:
    """All three tools are misled by ambiguous events and by sheer activity, so their lists overlap."""
    busy = rng.gauss(0, 0.6)
    good, middling, weak = (
        insight * concerning + 0.5 * ambiguous + busy + rng.gauss(0, 0.8) for insight in (0.55, 0.38, 0.2)
    )
    probability = 1 / (1 + math.exp(4 - 1.3 * good))
    return f"{probability:.5f}", f"{100 / (1 + math.exp(1 - 0.7 * middling)):.2f}", f"{120 * math.exp(0.5 * weak):.1f}"


class _Blanks(dict[str, str]):
    """Fills a sentence, choosing a figure or filler only when one is asked for."""

    def __init__(self, person: _Employee, manager: str, colleague: str, rng: random.Random) -> None:
        super().__init__(name=person.name, given=person.given, user=person.user, manager=manager, colleague=colleague)
        self._material = vocabulary.DEPARTMENTS[person.department][2]
        self._rng = rng

    def __missing__(self, blank: str) -> str:
        rng = self._rng
        match blank:
            case "material":
                return rng.choice(self._material)
            case "some":
                return str(rng.randint(11, 48))
            case "many":
                return str(rng.randint(180, 950))
            case "size":
                return f"{rng.uniform(1.2, 19):.1f}"
            case "night":
                return f"{rng.randint(0, 3):02}:{rng.randrange(60):02}"
            case "evening":
                return f"{rng.randint(19, 21)}:{rng.randrange(60):02}"
        return rng.choice(vocabulary.FILLERS[blank])


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()
