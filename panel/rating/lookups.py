"""The queries behind every rating. They take IDs, and each is answered from an index."""

from datetime import datetime

from blindpanel import sql
from panel.models import Assignment, Case, Round, Seat

# How many of a rater's latest answers set their pace.
PACE_ANSWERS = 8

_LABELS = "SELECT c.label FROM panel_assignment a JOIN panel_case c ON c.id = a.case_id"


def current_seat(member: int, round_number: int) -> Seat | None:
    """With its round. There is none once the member has been released from it."""
    source = """
        FROM panel_seat seat JOIN panel_round round ON round.id = seat.round_id
        WHERE seat.member_id = %s AND round.number = %s AND seat.released_at IS NULL AND NOT seat.staged
    """
    for seat, round in sql.instances((Seat, Round), source, member, round_number):
        seat.round = round
        return seat
    return None


def handed_assignments(member: int, round_number: int, labels: list[str]) -> list[Assignment]:
    """Each with its case, seat and round. There are none once the member has lost the role or the seat."""
    if not labels:
        return []
    source = f"""
        FROM blindpanel_member member
        JOIN panel_seat seat ON seat.member_id = member.id
        JOIN panel_round round ON round.id = seat.round_id
        JOIN panel_case "case" ON "case".round_id = round.id
        JOIN panel_assignment assignment ON assignment.seat_id = seat.id AND assignment.case_id = "case".id
        WHERE member.id = %s AND member.removed_at IS NULL AND seat.released_at IS NULL AND NOT seat.staged
        AND round.number = %s AND assignment.position > 0 AND "case".label IN ({", ".join(["%s"] * len(labels))})
    """
    found = []
    models = (Assignment, Case, Seat, Round)
    for assignment, case, seat, round in sql.instances(models, source, member, round_number, *labels):
        assignment.case, assignment.seat, seat.round = case, seat, round
        found.append(assignment)
    return found


def label_at(seat: int, position: int) -> str | None:
    return sql.value(f"{_LABELS} WHERE a.seat_id = %s AND a.position = %s", seat, position)


def first_unanswered(seat: int, after: int) -> str | None:
    """The label of the first case without an answer after that position."""
    query = f"{_LABELS} WHERE a.seat_id = %s AND a.position > %s AND a.version = 0 ORDER BY a.position LIMIT 1"
    return sql.value(query, seat, after)


def last_position(seat: int) -> int:
    return sql.value("SELECT MAX(a.position) FROM panel_assignment a WHERE a.seat_id = %s", seat) or 0


def progress(seat: int) -> tuple[int, int, list[datetime]]:
    """How many cases are answered, how many there are, and the times of the latest answers in order."""
    query = """
        SELECT counts.answered, counts.total, latest.answered_at
        FROM (SELECT COUNT(answered_at) AS answered, COUNT(*) AS total FROM panel_assignment WHERE seat_id = %s) counts
        LEFT JOIN (
            SELECT answered_at FROM panel_assignment WHERE seat_id = %s AND answered_at IS NOT NULL
            ORDER BY answered_at DESC LIMIT %s
        ) latest ON TRUE
    """
    rows = sql.rows(query, seat, seat, PACE_ANSWERS)
    answered, total, _ = rows[0]
    return answered, total, sorted(time for _, _, time in rows if time)


def first_unfinished_block(round: int, after: int) -> int | None:
    """The first block after that one in which somebody still owes an answer."""
    query = """
        SELECT c.block FROM panel_case c
        WHERE c.round_id = %s AND c.block > %s
        AND EXISTS (SELECT 1 FROM panel_assignment a WHERE a.case_id = c.id AND a.version = 0)
        ORDER BY c.block LIMIT 1
    """
    return sql.value(query, round, after)
