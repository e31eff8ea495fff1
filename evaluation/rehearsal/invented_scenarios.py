"""Invented written scenarios. Their severities and weights are invented too, and are no finding about real cases."""

from typing import NamedTuple

INDICATOR_WEIGHTS = {
    "late working": 1,
    "job search": 1,
    "policy lapse": 2,
    "personal stress": 2,
    "poor performance": 2,
    "disgruntlement": 3,
    "financial trouble": 3,
    "resignation": 2,
    "bulk download": 4,
    "unauthorised access": 5,
    "undeclared contact": 5,
    "concealment": 6,
    "threats": 7,
    "data transfer": 7,
}


class Scenario(NamedTuple):
    severity: float
    indicators: list[str]
    text: str


def _scenario(severity: float, indicators: str, text: str) -> Scenario:
    return Scenario(severity, indicators.split(";"), text)


SCENARIOS = (
    _scenario(
        3.0,
        "disgruntlement;job search",
        "A bid writer who was refused a pay rise complains about it to colleagues and reads job advertisements at "
        "lunch. The quality of the work has not changed.",
    ),
    _scenario(
        9.0,
        "resignation;bulk download;data transfer;concealment",
        "A week before resigning, a design engineer downloads the drawings of three product lines, renames them as "
        "photographs and uploads them to a personal cloud drive.",
    ),
    _scenario(
        0.5,
        "late working",
        "An accountant signs in after ten at night throughout the year-end close, as do the rest of the team.",
    ),
    _scenario(
        6.0,
        "unauthorised access;late working",
        "A service desk analyst uses support rights at night to read two directors' mailboxes. No ticket asked for "
        "it, and nothing was copied.",
    ),
    _scenario(
        2.0,
        "personal stress;poor performance;late working",
        "A planner who is caring for a sick parent has missed two deadlines and is catching up in the evenings. The "
        "manager was told at the outset.",
    ),
    _scenario(
        8.0,
        "disgruntlement;threats",
        "After a demotion, a systems administrator tells two colleagues that the backups will not be there when the "
        "company needs them.",
    ),
    _scenario(
        1.5,
        "policy lapse",
        "A recruiter leaves a laptop unlocked in a meeting room over lunch, and apologises when it is pointed out.",
    ),
    _scenario(
        7.0,
        "financial trouble;unauthorised access",
        "A payments officer whose wages are subject to a debt order opens the supplier bank records with a "
        "colleague's password. No payment has yet been changed.",
    ),
    _scenario(
        4.0,
        "bulk download",
        "A sales analyst exports the whole customer list, ten times the usual volume. The file is still on the "
        "company laptop, and nobody has asked why.",
    ),
    _scenario(
        9.5,
        "undeclared contact;financial trouble;data transfer;concealment",
        "A scientist with heavy debts meets a competitor's agent without declaring it, sends trial data to a private "
        "address and deletes the sent messages. The debts are then paid off.",
    ),
    _scenario(
        1.0,
        "job search;resignation",
        "A support specialist finds a post nearer home, gives full notice and writes thorough handover notes.",
    ),
    _scenario(
        5.0,
        "undeclared contact",
        "A buyer has dined several times with a supplier's owner during a tender and has declared none of it. The "
        "supplier's bid is not the lowest.",
    ),
    _scenario(
        3.5,
        "policy lapse;data transfer",
        "A contracts officer e-mails a draft agreement to a private account to finish it at the weekend, and mentions "
        "this openly on Monday.",
    ),
    _scenario(
        8.5,
        "disgruntlement;unauthorised access;concealment;late working",
        "A database administrator who lost a grievance creates a hidden privileged account at three in the morning "
        "and removes the entries from the log.",
    ),
    _scenario(
        2.5,
        "financial trouble;personal stress",
        "A shift lead who is going through a divorce asks for a salary advance and for the number of the staff "
        "counselling service.",
    ),
    _scenario(
        6.5,
        "job search;bulk download;late working",
        "An account executive who is being interviewed by a rival downloads every pricing model on a Sunday, "
        "including those of other regions.",
    ),
    _scenario(
        4.5,
        "poor performance;disgruntlement;policy lapse;personal stress",
        "A tester on an improvement plan calls it unfair, is visibly exhausted and has twice installed software "
        "without approval.",
    ),
    _scenario(
        7.5,
        "threats;personal stress",
        "An inspector whose relationship with a colleague has ended sends that colleague messages saying that they "
        "will be sorry, and waits outside the building.",
    ),
    _scenario(
        1.5,
        "bulk download;late working",
        "A technician copies a whole laboratory archive overnight to a new company server, under an approved "
        "change request.",
    ),
    _scenario(
        5.5,
        "concealment;policy lapse",
        "A developer switches off the monitoring agent every afternoon, says that it slows the machine, and carries "
        "on after being told to stop.",
    ),
    _scenario(
        10.0,
        "threats;disgruntlement;unauthorised access;concealment;resignation",
        "An administrator who has resigned in anger promises revenge, then uses a manager's account to plant a "
        "disguised script that would erase the order system after the leaving date.",
    ),
    _scenario(
        3.0,
        "unauthorised access",
        "An HR adviser opens a folder of board papers that was shared by mistake, reads one page and reports it the "
        "next day.",
    ),
    _scenario(
        7.0,
        "resignation;data transfer",
        "On the last day of employment, an engineer copies source code to a personal drive and says, when asked, "
        "that it is only a sample for a portfolio.",
    ),
    _scenario(
        5.0,
        "disgruntlement;job search;poor performance;late working;policy lapse",
        "A coordinator who was passed over for promotion has let work slip, is applying elsewhere, and has begun to "
        "stay late alone and to prop open a secure door.",
    ),
)
