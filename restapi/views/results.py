"""A closed round's results, report, exports and bundle."""

from math import isfinite
from typing import Any

from rest_framework.serializers import BooleanField, CharField, DictField, FloatField, IntegerField, ListField

from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from blindpanel.web.pages import download
from evaluation.bundle import build_bundle, bundle_name
from evaluation.downloads.charts import chart_of
from evaluation.downloads.files import CONTENT_TYPES
from evaluation.exports import EXPORTS, export
from evaluation.findings import Cases, comments_of, results_of, results_to_show
from evaluation.outcomes.stored import known_outcomes
from evaluation.presentation import rounds
from evaluation.report import report_of, report_pdf
from evaluation.shapes.json import as_json
from panel.models import Round
from restapi.endpoint import endpoint
from restapi.serializers import Figures, counts, gives, texts


class _Scores(DictField):
    def to_representation(self, value: Any) -> Any:
        return {tool: score if isfinite(score) else None for tool, score in value.items()}


CaseResult = gives(
    "CaseResult",
    code=CharField(help_text="In a scenario round, the scenario's name."),
    label=CharField(),
    arm=CharField(help_text="`flagged`, `band` or `control`; empty for a scenario."),
    ranks=counts(help_text="By tool, for those that flagged the case."),
    band_rank=IntegerField(allow_null=True, help_text="For someone who was sampled from the band below the list."),
    scores=_Scores(help_text="By tool. Null where the tool gave none, so that the person ranks lowest."),
    answered=IntegerField(),
    judged=IntegerField(),
    mean_rating=FloatField(allow_null=True),
    yes_votes=IntegerField(allow_null=True),
    verdict=BooleanField(allow_null=True),
    pair=CharField(),
    side=CharField(),
    share=FloatField(allow_null=True, help_text="Of the pair's raters, those who chose it. A tie counts half."),
)
Figure = gives("Figure", **{name: CharField() for name in ("name", "value", "interval", "sample", "reading")})
Grid = gives("Grid", caption=CharField(), header=texts(), rows=ListField(child=texts()), reading=CharField())
Section = gives(
    "Section",
    title=CharField(),
    lead=CharField(),
    figures=Figure(many=True),
    grids=Grid(many=True),
    charts=gives("Chart", slug=CharField(), title=CharField(), alt=CharField())(many=True),
)
Facts = gives("Facts", caption=CharField(), rows=ListField(child=texts()), reading=CharField())
Box = gives("Box", count=CharField(), name=CharField(), note=CharField(), excluded=texts())
Part = gives(
    "Part",
    section=Section(),
    facts=Facts(many=True),
    flow=ListField(child=Box(many=True), help_text="The flow diagram's rows, from the top."),
    subsections=Section(many=True),
)
Report = gives(
    "Report",
    title=CharField(),
    study=CharField(),
    dateline=CharField(),
    simulated=BooleanField(),
    headline=CharField(),
    answers=Section(many=True),
    limits=texts(),
    basis=CharField(),
    parts=Part(many=True),
)


@endpoint(Can.SEE_RESULTS, gives=Figures)
def get_results(actor: Actor, round: Round) -> Any:
    """Get every figure of a closed round.

    It is the bundle's results.json. An analyst who is limited to one tool gets that tool's figures alone.
    """
    return results_of(actor, round)


@endpoint(Can.SEE_RESULTS, gives=gives("Explained", headline=CharField(), sections=Section(many=True)))
def explain_results(actor: Actor, round: Round) -> Any:
    """Get the results in words, as the page shows them."""
    result = results_to_show(actor, round)
    return {"headline": rounds.headline(result), "sections": rounds.sections(result)}


@endpoint(Can.SEE_RESULTS, lists=CaseResult)
def list_case_results(actor: Actor, round: Round) -> Any:
    """List the cases by code, with arm, scores and verdict."""
    return Cases(actor, round)


@endpoint(Can.SEE_RESULTS, lists=gives("ReleasedComment", label=CharField(), seat=CharField(), text=CharField()))
def list_released_comments(actor: Actor, round: Round) -> Any:
    """List the comments that a custodian has released."""
    return [{"label": label, "seat": seat, "text": text} for label, seat, text in comments_of(actor, round)]


@endpoint(Can.SEE_RESULTS, files=["image/svg+xml"])
def download_chart(actor: Actor, round: Round, slug: str) -> Any:
    """Download one of the charts."""
    return download(chart_of(actor, round, slug).encode(), f"{slug}.svg", "image/svg+xml")


@endpoint(Can.SEE_RESULTS, gives=Figures)
def get_known_outcomes(actor: Actor, round: Round) -> Any:
    """Compare the tools and the panel with known outcomes."""
    return as_json(known_outcomes(actor, round))


@endpoint(Can.SEE_REPORT, gives=Report)
def get_report(actor: Actor, round: Round) -> Any:
    """Get the report's text and tables."""
    return report_of(actor, round)


@endpoint(Can.SEE_REPORT, files=[CONTENT_TYPES["pdf"]])
def download_report(actor: Actor, round: Round) -> Any:
    """Download the report as a PDF."""
    return download(*report_pdf(actor, round))


@endpoint(Can.SEE_RESULTS, lists=gives("Export", name=CharField(), holds=CharField()))
def list_exports(actor: Actor) -> Any:
    """List the exports that each closed round has."""
    require_unshredded(actor.study)
    return EXPORTS


@endpoint(Can.SEE_RESULTS, files=["text/csv", CONTENT_TYPES["xlsx"]])
def download_export(actor: Actor, round: Round, name: str) -> Any:
    """Download an export, such as ratings.csv or workbook.xlsx.

    Admins and auditors also have groups.csv, once the tables are made.
    It is a POST, since it goes into the audit trail.
    """
    return download(*export(actor, round, name))


@endpoint(Can.SEE_REPORT, files=["application/zip"])
def download_bundle(actor: Actor, round: Round) -> Any:
    """Download the bundle, which `verify` checks offline.

    It is a POST, since it goes into the audit trail.
    """
    return download(build_bundle(actor, round), bundle_name(round), "application/zip")
