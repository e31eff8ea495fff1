"""The demo: an invented organisation with a closed round of each kind, and an open one to rate."""

from dataclasses import replace

from django.contrib.auth.hashers import make_password
from django.utils.crypto import salted_hmac

from blindpanel.models import Study, User
from blindpanel.studies.roles import Role
from evaluation.rehearsal.inputs import People, Scenarios
from evaluation.rehearsal.invented_version import version_protocol
from evaluation.rehearsal.organisation import SCENARIO_SEVERITY, TOOLS, invent_organisation, invent_scenarios
from evaluation.rehearsal.simulation import Simulation
from evaluation.rehearsal.site import all_or_nothing
from panel.core.protocol import Method, Protocol, ToolEntry
from panel.uploads.base import Upload
from panel.uploads.command_line import GivenFile
from panel.uploads.material import MaterialUpload

SIZE = 5000
# Every demo shows the same rounds. Its people are invented, so their codes need not be secret.
SEED = b"demo"
PANEL = 5
ERROR_RATE = 0.08
# The posts that a visitor can sign in to. The other raters are simulated only.
POSTS = {"admin": "admin", "custodian": "custodian", "analyst": "analyst", "rater1": "rater", "auditor": "auditor"}

_DESCRIPTIONS = (
    {
        "indicators": "File transfers, access outside working hours and HR events",
        "risk_metric": "A model's probability that the person is of interest",
        "gives_probabilities": True,
    },
    {"indicators": "E-mail, web and removable media", "risk_metric": "An anomaly score from 0 to 100"},
    {"indicators": "Breaches of policy rules", "risk_metric": "Points, added up over the year"},
)
_LIST = Protocol(
    tools=(ToolEntry(TOOLS[0]),),
    draw_ties=True,
    organisation_size=SIZE,
    selection="Everyone employed throughout the year",
    collection_start="2025-01-01",
    collection_end="2025-12-31",
    instructions="Each case is one invented employee's year. Would you ask for a closer look at this person?",
)
_LONGER = replace(_LIST, review_capacity=100, most_reviews_per_find=10.0, band_end=100, band_sample=25)
_PAIRS = replace(
    _LIST, method=Method.PAIRS, instructions="Both employees are invented. Whom would you look at more closely first?"
)
_SCENARIOS = Protocol(method=Method.SCENARIOS, instructions="Each scenario is invented. How much does it concern you?")
_COMPARISON = replace(_LIST, tools=tuple(map(ToolEntry, TOOLS)), raters_per_case=3)
_TO_RATE = replace(_LIST, flagged=10, controls=10)


def find_demo() -> Study | None:
    """One whose identities a visitor destroyed is of no further use."""
    studies = Study.objects.filter(members__user__email=_email("auditor"), shredded_at=None)
    return studies.filter(identities_destroyed_at=None).order_by("created_at").first()


def build_demo(size: int = SIZE) -> Study:
    people = _people(size)
    written = Scenarios(_file("Scenarios", invent_scenarios()), SCENARIO_SEVERITY)
    with all_or_nothing() as made:
        simulation = Simulation("Demo: an invented organisation", _account, SEED, raters=PANEL)
        made.append(simulation.study)
        simulation.join("analyst", Role.ANALYST)
        simulation.load(people, _passphrase(simulation.study), dict(zip(TOOLS, _DESCRIPTIONS, strict=True)))
        for protocol in (_LONGER, _PAIRS, _SCENARIOS, _COMPARISON):
            scenarios = None if protocol.draws_people else written
            simulation.open(simulation.draw(protocol, scenarios), ERROR_RATE, panel=PANEL, written=scenarios).finish()
        # The visitor is the last to rate, so that they can then close the round and see its result.
        simulated = simulation.open(simulation.draw(_TO_RATE), ERROR_RATE, panel=PANEL)
        for rater in simulation.raters[1:]:
            simulated.rate(rater)
        new_version = version_protocol(simulation, TOOLS[2], like=_LIST)
        simulation.open(simulation.draw(new_version), ERROR_RATE, panel=PANEL).finish()
        simulation.tabulate_groups()
    return simulation.study


def link_token() -> str:
    return _secret("link")


def account_of(role: str) -> User:
    return _account(next(post for post in POSTS if POSTS[post] == role))


def role_of(email: str) -> str | None:
    """None for an account that a visitor made."""
    return next((role for post, role in POSTS.items() if _email(post) == email), None)


def passphrase_of(study: Study) -> str | None:
    """None once a visitor has changed it."""
    changes = study.audit_trail.filter(action__in=["key.passphrase_changed", "key.recovered", "key.replaced"])
    return None if changes.filter(actor__email=_email("custodian")).exists() else _passphrase(study)


def _passphrase(study: Study) -> str:
    return _secret(f"passphrase/{study.pk}")


def _secret(purpose: str) -> str:
    """From the folder's random site secret, so that a later start can print it again."""
    digits = salted_hmac("blindpanel.demo", purpose, algorithm="sha256").hexdigest()
    return "-".join(digits[start : start + 5] for start in range(0, 20, 5))


def _email(post: str) -> str:
    return f"{POSTS.get(post, post)}@demo.invalid"


def _account(post: str) -> User:
    name = f"Invented {post.replace('rater', 'rater ')}"
    fields = {"name": name, "password": make_password(None), "may_start_studies": post == "admin"}
    return User.objects.get_or_create(email=_email(post), defaults=fields)[0]


def _people(size: int) -> People:
    from evaluation.rehearsal.invented_logs import invent_logs

    files = invent_organisation(size)
    scores = {tool: _file(tool, data) for tool, data in files.scores.items()}
    material = [GivenFile("Cases", Upload.table(files.cases), {"source": "Notes"})]
    for name, log in invent_logs(files).items():
        material.append(GivenFile(name, MaterialUpload.table(log), {"source": name, "kind": "log"}))
    outcomes = replace(_file("Outcomes", files.outcomes), options={"found": "independently"})
    groups = replace(_file("Groupings", files.roster), options={"group_columns": ["department", "role"]})
    return People(_file("Roster", files.roster), scores, material, outcomes, groups)


def _file(name: str, data: bytes) -> GivenFile:
    return GivenFile(name, Upload.table(data))
