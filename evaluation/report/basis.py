"""What a finding rests on, for page one."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from evaluation.methods import EVALUATIONS
from evaluation.presentation.numbers import counted
from evaluation.report.departures import Departure
from evaluation.shapes.rounds import RoundResult
from panel.models import Assignment, Round


def basis(round: Round, result: RoundResult, departures: Sequence[Departure]) -> str:
    """How the finding was reached, and whatever a reader should weigh against it."""
    answered = Assignment.objects.filter(seat=OuterRef("pk"), answered_at__isnull=False)
    seats = round.seats.filter(Exists(answered), adjudicator=False).count()
    panel = counted(seats, "simulated rater" if round.study.simulated else "expert")
    design = EVALUATIONS[round.protocol.method].design(round.protocol, result, panel)
    if found := [departure.name.lower() for departure in departures if departure.what]:
        return f"{design} Weigh the finding against these departures from the ideal study: {'; '.join(found)}."
    return f"{design} No departure from the ideal study was found."
