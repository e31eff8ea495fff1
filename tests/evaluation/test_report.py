import io
import tempfile

import pytest
from django.utils.html import escape
from pypdf import PdfReader

from blindpanel.errors import Forbidden, WrongState
from blindpanel.studies import membership
from blindpanel.studies.roles import Role
from deidentify.roster import raters
from evaluation.report import report_of, report_pdf
from panel.core.answers import Answer, Kind
from panel.models import State
from panel.rating import answering
from panel.rounds import actions
from panel.studies import tools
from panel.uploads.scores import ScoresUpload
from tests.world import TOOL, World, client_of, full_name, scores_file, upload

MARKUP = '#read("report.typ") *bold* $x^2$ <label> @ref ]) --> \\u{41} <script>'


def pdf_pages(actor, round):
    file = report_pdf(actor, round)
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(file.data)).pages]


def part(report, title):
    return next((found for found in report.parts if found.section.title.startswith(title)), None)


def flow_of(world, round):
    rows = part(report_of(world.admin, round), "From").flow
    return [[(box.count, box.name, *box.excluded) for box in row] for row in rows]


def test_page_one_stands_alone(world):
    round = world.usual_round(State.CLOSED)
    first, second, *_ = pdf_pages(world.auditor, round)
    asked = [f"{TOOL} is not proven", "finds and misses", "How sure that is", "What to do next", "opinion cannot show"]
    assert [words for words in asked if words not in first] == []
    assert "3 of its 5 people, and at 0 of 5 picked at random" in first
    assert "3 experts judged 10 of them" in first
    assert "a custodian loaded the scores" in first
    assert second.startswith("Contents")
    assert "SIMULATED" not in first


@pytest.mark.filterwarnings("error:constrained_layout not applied")
def test_page_one_holds_five_tools_with_long_names(world):
    names = [f"Invented behavioural analytics and insider risk platform, enterprise edition {n}" for n in range(5)]
    for shift, name in enumerate(names):
        world.add_tool(name, shift)
    first, second, *_ = pdf_pages(world.admin, world.round(State.CLOSED, tools=names))
    assert "What the finding rests on" in first
    assert second.startswith("Contents")


@pytest.mark.parametrize(
    "choices", [{"repeats": 2}, {"method": "pairs"}, {"method": "pairs", "stop_early": True}, {"method": "scenarios"}]
)
@pytest.mark.parametrize("rated", [True, False])
def test_page_and_pdf_say_the_same_of_every_kind_of_round(world, choices, rated):
    world.study.simulated = True
    world.study.save(update_fields=["simulated"])
    round = world.round(**choices)
    if rated:
        world.rate_all(round)
    actions.close_round(world.admin, round)

    report, pages = report_of(world.admin, round), pdf_pages(world.admin, round)
    page, printed = client_of(world.admin).get(round.url("report")).text, "".join(pages).replace(" ", "")
    titles = [section.title for one in report.parts for section in (one.section, *one.subsections)]
    digests = [*round.freeze_receipt["digests"].values(), round.close_receipt["chain"]["hash"]]
    opening = [report.opening.verdict, report.opening.unfinished, report.opening.evidence]
    opening += [answer.lead for answer in report.answers]
    for words in (*opening, report.basis, *report.limits, *titles, *digests):
        assert escape(words) in page
        assert words.replace(" ", "") in printed
    assert all("SIMULATED" in text for text in pages)


def test_the_flow_accounts_for_everyone(world):
    world.raters.append(world.join(full_name(59), Role.RATER, discipline="legal"))
    raters.check_raters(world.custodian, world.key)
    upload(ScoresUpload(world.custodian, world.tool), scores_file(57), unscored="exclude")
    round = world.round()
    label, answers = {person: label for label, person in world.persons(round).items()}, world.answers(round)
    answers[label[0]] = Answer(Kind.RECOGNISED)
    del answers[label[4]], answers[label[max(label)]]
    for case, answer in answers.items():
        answering.save_answer(world.raters[0], round.number, case, answer)
    actions.close_round(world.admin, round)

    assert flow_of(world, round) == [
        [("6,000", "in the organisation")],
        [("60", "on the roster", "5,940 not on the roster")],
        [("57", "in the population", "1 on the roster as raters", "2 not analysed by a tool")],
        [("10", "drawn", "47 neither flagged nor drawn as controls")],
        [("5", "flagged"), ("5", "controls")],
        [
            ("3", "flagged with a verdict", "1 answered by nobody", "1 with only “can't judge” or a recusal"),
            ("4", "controls with a verdict", "1 answered by nobody"),
        ],
        [("2", "of interest"), ("1", "not of interest"), ("0", "of interest"), ("4", "not of interest")],
    ]


def test_pairs_that_an_early_stop_never_reached_are_no_departure(db):
    world = World(raters=1)
    round = world.round(method="pairs", flagged=25, controls=25, stop_early=True)
    world.rate(round, world.raters[0], world.answers(round, lambda person: person < 25), most=10)
    actions.close_round(world.admin, round)
    judged, chosen = flow_of(world, round)[-2:]
    assert judged == [("10", "pairs judged", "15 not reached before the round stopped")]
    assert [count for count, _ in chosen] == ["10", "0", "0"]
    assert "nobody judged" not in report_of(world.admin, round).basis


def test_the_panel_is_described_by_seat_and_never_by_name(world):
    round = world.round(State.CLOSED, adjudicate=True)
    report = report_of(world.auditor, round)
    assert part(report, "The panel").section.grids[0].rows == [
        ["R1", "HR", "Rater", "10", "10"],
        ["R2", "Security", "Rater", "10", "10"],
        ["R3", "Cybersecurity", "Adjudicator", "0", "0"],
    ]
    assert "Rita" not in repr(report)


def test_several_closed_rounds_show_the_trend(world):
    first = world.usual_round(State.CLOSED)
    assert part(report_of(world.admin, first), "The trend") is None
    second = world.round()
    controls = sorted(world.persons(second).values())[5:]
    world.rate_all(second, of_interest=lambda person: person < 4 or person in controls[:2])
    actions.close_round(world.admin, second)
    world.round(State.CLOSED, "pairs")
    world.round(State.OPEN)

    trend = part(report_of(world.admin, first), "The trend").section
    rows = [(row[0], row[2], row[4].split()[0]) for row in trend.grids[0].rows]
    assert rows == [("Round 1", TOOL, "60%"), ("Round 2", TOOL, "80%"), ("Round 3", TOOL, "80%")]
    assert [chart.title for chart in trend.charts] == ["Precision by round"]
    assert 'src="data:image/svg+xml' in client_of(world.admin).get(first.url("report")).text


@pytest.mark.filterwarnings("ignore:Glyph")
def test_users_text_stays_text_and_no_file_is_written(world, tmp_path, monkeypatch):
    name = "$a$ #b <c> --> \x0b\x1b 名"
    membership.change_study(world.admin, name=MARKUP, retention_date=None)
    world.add_tool(name)
    tools.describe_tool(world.admin, name=name, indicators="x" * 300, risk_metric="A long line.\n" * 200)
    actions.abandon_round(world.admin, world.round(State.DRAFT), reason=f"Stopped: {MARKUP}")
    round = world.round(State.CLOSED, tools=(name,), instructions=f"Judge: {MARKUP}")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    printed, page = " ".join(pdf_pages(world.admin, round)), client_of(world.admin).get(round.url("report")).text
    for words in (f"Judge: {MARKUP}", f"Stopped: {MARKUP}"):
        assert words.replace(" ", "") in printed.replace(" ", "")
        assert escape(words) in page
    assert printed.count("A long line.") == 200
    assert "<script>" not in page
    assert list(scratch.iterdir()) == []


def test_the_report_is_for_admins_and_auditors_after_close(world):
    round = world.usual_round()
    with pytest.raises(WrongState):
        report_of(world.admin, round)
    world.advance(round, State.CLOSED)
    for actor in (world.analyst, world.custodian, world.raters[0]):
        with pytest.raises(Forbidden):
            report_pdf(actor, round)
    response = client_of(world.auditor).post(round.url("report-pdf"))
    assert world.study.audit_trail.get(action="export.downloaded").data == {"round": 1, "file": "report.pdf"}
    assert (response["Content-Type"], response.content[:5]) == ("application/pdf", b"%PDF-")
