"""The protocol: a round's rules, which are locked before anyone sees a result. Each option is declared here, once."""

from dataclasses import asdict, dataclass, field, fields
from datetime import date, timedelta
from typing import Any

from panel.core import protocol_words
from panel.core.option_kinds import Day, Kind, Lines, Number, OneOf, Text, Tick, Tools, WholeNumber
from panel.core.options import Group, Option
from panel.core.protocol_checks import check_protocol
from panel.core.protocol_parts import ANCHORED, Rule, ToolEntry
from panel.methods import Method
from panel.methods.rules import MethodRules

__all__ = ["MAX_ARM", "MAX_TOOLS", "OPTIONS", "SCALE", "Method", "Protocol", "Rule", "ToolEntry"]

MAX_TOOLS = 5
MAX_ARM = 10_000
SCALE = range(11)


def option(default: Any, kind: Kind, group: Group, label: str, **details: Any) -> Any:
    """A field of the protocol, which carries its `Option`."""
    return field(default=default, metadata={"option": Option(default, kind, group, label, **details)})


@dataclass(frozen=True)
class Protocol:
    method: Method = option(
        Method.LIST,
        OneOf({method: method.rules.title for method in Method}, radio_buttons=True),
        Group.EVALUATED,
        "Method",
        for_raters=True,
    )
    tools: tuple[ToolEntry, ...] = option(
        (),
        Tools(at_most=MAX_TOOLS),
        Group.EVALUATED,
        "Tools",
        help="A list can compare up to five tools. Pairs take one.",
        needs="draws_people",
        verb="evaluate tools",
    )
    flagged: int = option(
        50,
        WholeNumber(at_least=1, at_most=MAX_ARM),
        Group.EVALUATED,
        "People picked by the tool",
        help="How many of the people whom it ranks highest.",
        needs="draws_people",
        heading="Sizes",
        words=lambda protocol: protocol.rules.sizes(protocol),
    )
    controls: int = option(
        50,
        WholeNumber(at_least=1, at_most=MAX_ARM),
        Group.EVALUATED,
        "People picked at random",
        help="From everyone else, to compare the tool's picks with.",
        needs="sets_controls",
        words="",
    )
    draw_ties: bool = option(
        False,
        Tick(),
        Group.EVALUATED,
        "Let chance decide among people with the same score",
        help="Needed only if more people share the score at the end of the list than fit on it.",
        needs="draws_people",
        heading="Same score at the end of the list",
        words="Chance decides who is on it",
        folded=True,
    )

    organisation_size: int | None = option(
        None,
        WholeNumber(at_least=1, at_most=10**9),
        Group.ANALYSED,
        "People in the organisation",
        help="All of them, even if the roster holds only some.",
        needs="draws_people",
        needed_to_freeze="the organisation's size",
        heading="Organisation's size",
        words=protocol_words.organisation_size,
    )
    selection: str = option(
        "",
        Text(rows=2),
        Group.ANALYSED,
        "Who is on the roster, and why",
        help="For example: everyone with a staff account.",
        needs="draws_people",
        needed_to_freeze="who is on the roster",
        heading="How those analysed were chosen",
    )
    collection_start: str = option(
        "",
        Day(),
        Group.ANALYSED,
        "Records from",
        needs="draws_people",
        needed_to_freeze="the collection period",
        heading="Collection period",
        words=protocol_words.collection,
    )
    collection_end: str = option(
        "",
        Day(),
        Group.ANALYSED,
        "Records until",
        help="The time that the scores rest on, ideally 12 months or more. Raters see no record from outside it.",
        needs="draws_people",
        needed_to_freeze="the collection period",
        words="",
    )
    purpose: str = option(
        "",
        Text(rows=2),
        Group.ANALYSED,
        "Why you run this study",
        help="For the works council: what will be decided from the result.",
        needs="draws_people",
        folded=True,
        heading="Purpose",
    )
    planned_sources: str = option(
        "",
        Text(rows=4),
        Group.ANALYSED,
        "Planned sources and fields",
        help="For the works council. One source on each line, such as “Logons: time, computer”. Name nobody.",
        needs="draws_people",
        folded=True,
    )

    instructions: str = option(
        "",
        Text(rows=4),
        Group.ASKED,
        "Instructions to raters",
        help="They go into the report. Name no tool and no employee. Left as they are, they are fitted to the method.",
        suggested=Method.LIST.rules.instructions(named_review=False),
        needed_to_freeze="the instructions to raters",
        for_raters=True,
        folded=True,
    )
    scale_low: str = option(
        "No concern",
        Text(max_length=40),
        Group.ASKED,
        "A rating of 0 means",
        needs="asks_rating",
        for_raters=True,
        heading="Rating scale",
        words=protocol_words.scale,
        folded=True,
    )
    scale_high: str = option(
        "Highest concern",
        Text(max_length=40),
        Group.ASKED,
        "A rating of 10 means",
        needs="asks_rating",
        for_raters=True,
        words="",
        folded=True,
    )
    scale_anchors: tuple[str, ...] = option(
        (),
        Lines(at_most=len(ANCHORED), max_length=20),
        Group.ASKED,
        "Ratings of 1 to 3, 4 to 6 and 7 to 9 mean",
        help="Three lines, or none.",
        needs="asks_rating",
        suggested=("Slight", "Moderate", "Serious"),
        folded=True,
        for_raters=True,
        words="",
    )
    reasons: tuple[str, ...] = option(
        (),
        Lines(at_most=8, max_length=40),
        Group.ASKED,
        "Reasons that raters can tick after a yes",
        help="One on each line. The results count them, so that the tool's makers learn what experts saw.",
        needs="asks_verdict",
        verb="ask for reasons",
        suggested=("Data movement", "Access", "Conduct", "Leaving"),
        folded=True,
        for_raters=True,
        heading="Reasons after a yes",
    )
    verdict_rule: Rule = option(
        Rule.MAJORITY,
        OneOf(protocol_words.RULES),
        Group.ASKED,
        "A person is of interest when",
        needs="asks_verdict",
        heading="Of interest when",
        words=protocol_words.verdict_rule,
        folded=True,
    )
    cut_off: float = option(
        5.0,
        Number(at_least=0, at_most=10),
        Group.ASKED,
        "Average rating that counts as a yes",
        needs="asks_verdict",
        words="",
        folded=True,
    )
    named_review: bool = option(
        False,
        Tick(),
        Group.ASKED,
        "Named review",
        help="Raters who may see names look people up in their own systems, from the custodian's sheet.",
        needs="draws_people",
        verb="have a named review",
        for_raters=True,
        heading="Review",
        words=protocol_words.review,
        folded=True,
    )

    raters_per_case: int | None = option(
        None,
        WholeNumber(at_least=1, at_most=1000),
        Group.RUNNING,
        "Raters for each case",
        help="To share out a long list, with a fair mix of fields of work on each case. Empty means all raters.",
        words=lambda protocol: str(protocol.raters_per_case or "The whole panel"),
        folded=True,
    )
    stop_at_majority: bool = option(
        False,
        Tick(),
        Group.RUNNING,
        "Stop at the majority",
        help="A case goes to further raters only while it is undecided.",
        needs="asks_verdict",
        verb="stop at the majority",
        heading="Stopping",
        words="A case goes to further raters only while its verdict is undecided",
        folded=True,
    )
    stop_early: bool = option(
        False,
        Tick(),
        Group.RUNNING,
        "Stop early",
        help="You are told as soon as the answers so far are enough to close the round.",
        needs="paired",
        verb="stop early",
        heading="Stopping",
        words="The round may close once the evidence is enough, by a test that allows for looking early",
        folded=True,
    )
    adjudicate: bool = option(
        False,
        Tick(),
        Group.RUNNING,
        "Have one rater settle ties",
        help="This adjudicator sees only the cases with a tied vote. Without one, a tie is no.",
        needs="asks_verdict",
        verb="have ties adjudicated",
        words="",
        folded=True,
    )
    repeats: int = option(
        0,
        WholeNumber(at_least=0),
        Group.RUNNING,
        "Repeated cases",
        help="How many are shown twice, to see whether raters agree with themselves.",
        needs="asks_verdict",
        verb="repeat cases",
        words=protocol_words.repeats,
        folded=True,
    )

    review_capacity: int | None = option(
        None,
        WholeNumber(at_least=1, at_most=10**9),
        Group.LENGTH,
        "Reviews that you can do for one list",
        help="Give this and the next, and the result says how long the list should be, and at which score to cut it.",
        needs="measures_enrichment",
        verb="say how long the list should be",
        folded=True,
        heading="A length of list is worth it",
        words=protocol_words.worth_it,
    )
    most_reviews_per_find: float | None = option(
        None,
        Number(above=1, at_most=10**6),
        Group.LENGTH,
        "Most reviews that one find is worth",
        help="10 means that a list is worth reviewing while more than 1 in 10 on it are of interest.",
        needs="measures_enrichment",
        verb="say how long the list should be",
        folded=True,
        words="",
    )
    band_end: int | None = option(
        None,
        WholeNumber(at_least=2, at_most=MAX_ARM),
        Group.LENGTH,
        "Try a longer list, down to rank",
        help="With 50 picked by the tool, 100 adds a sample from the band of ranks 51 to 100. For one tool only.",
        needs="measures_enrichment",
        verb="sample further ranks",
        folded=True,
        heading="Band below the list",
        words=protocol_words.band,
    )
    band_sample: int | None = option(
        None,
        WholeNumber(at_least=1, at_most=MAX_ARM),
        Group.LENGTH,
        "People to sample from that band",
        help="They are judged blind among the others. Fewer than 25 can seldom tell.",
        needs="measures_enrichment",
        verb="sample further ranks",
        folded=True,
        words="",
    )

    base_rate: float = option(
        0.02,
        Number(above=0, below=1),
        Group.ASSUMED,
        "Share of all people who are of interest",
        help="A guess, for planning only: 0.02 is 2 in 100.",
        needs="measures_enrichment",
        heading="Planned for",
        words=protocol_words.planned_for,
        folded=True,
    )
    ratio: float = option(
        10.0,
        Number(above=1, at_most=10**6),
        Group.ASSUMED,
        "How many times better than chance a good tool is",
        help="A guess, for planning only.",
        needs="measures_enrichment",
        words="",
        folded=True,
    )
    error_rate: float = option(
        # How often each of five dentists differed from their majority on 3,869 X-rays (Espeland and Handelman, 1989).
        0.13,
        Number(at_least=0, below=0.5),
        Group.ASSUMED,
        "How often one rater picks a harmless person",
        help="A guess, for planning only. Raters are taken to overlook a person of interest about twice as often.",
        needs="measures_enrichment",
        folded=True,
        words="",
    )
    win_rate: float = option(
        0.75,
        Number(above=0.5, at_most=1),
        Group.ASSUMED,
        "Share of pairs that a good tool wins",
        help="A guess, for planning only: 0.75 is three in four.",
        needs="paired",
        heading="Planned for",
        words=lambda protocol: f"A win rate of {100 * protocol.win_rate:g}%",
        folded=True,
    )
    review_cost: float | None = option(
        None,
        Number(above=0, at_most=10**9),
        Group.ASSUMED,
        "Cost of reviewing one person",
        help="The result shows a saving only if you give this, the tool's price, its months and the currency.",
        needs="measures_enrichment",
        folded=True,
        heading="The saving assumes",
        words=protocol_words.money,
    )
    tool_price: float | None = option(
        None,
        Number(at_least=0, at_most=10**12),
        Group.ASSUMED,
        "The tool's price",
        help="With what it costs to run, for the time that one list covers.",
        needs="measures_enrichment",
        folded=True,
        words="",
    )
    price_months: int | None = option(
        None,
        WholeNumber(at_least=1, at_most=120),
        Group.ASSUMED,
        "Months that this price covers",
        help="12 if you would review one such list a year.",
        needs="measures_enrichment",
        folded=True,
        words="",
    )
    currency: str = option(
        "",
        Text(max_length=10),
        Group.ASSUMED,
        "Currency",
        help="Such as EUR.",
        needs="measures_enrichment",
        folded=True,
        words="",
    )
    staff: float = option(
        10.0,
        Number(above=0, at_most=10**6),
        Group.ASSUMED,
        "Staff who review people today",
        help="Only for a rough estimate of staff saved, in the detail of the results.",
        needs="measures_enrichment",
        folded=True,
        heading="The estimate of staff saved assumes",
        words=lambda protocol: f"{protocol.staff:g} staff at {protocol.cost:,.0f} each",
    )
    cost: float = option(
        250_000.0,
        Number(above=0, at_most=10**12),
        Group.ASSUMED,
        "Yearly cost of one of them",
        needs="measures_enrichment",
        folded=True,
        words="",
    )

    # The version of the statistical methods. Freezing sets it, and nobody chooses it.
    method_version: int = 1

    def as_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Protocol":
        """A field that `data` lacks takes its default, which is how rounds worked before that field existed."""
        values = dict(data)
        for name in data.keys() & OPTIONS.keys():
            values[name] = OPTIONS[name].kind.from_json(data[name])
        return cls(**values)

    @property
    def rules(self) -> MethodRules:
        return self.method.rules

    @property
    def draws_people(self) -> bool:
        return self.rules.draws_people

    @property
    def short_collection(self) -> bool:
        """The paper asks for at least 12 months of data."""
        if not (self.collection_start and self.collection_end):
            return False
        period = date.fromisoformat(self.collection_end) - date.fromisoformat(self.collection_start)
        return period < timedelta(days=364)

    def check(self) -> None:
        """Refuse values that are out of bounds, do not suit the method, or contradict each other."""
        check_protocol(self, OPTIONS)

    def used_options(self) -> list[tuple[Option, Any]]:
        """The options that the method uses, with their values."""
        return [(option, getattr(self, name)) for name, option in OPTIONS.items() if option.suits(self.method)]

    def for_raters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name, option in OPTIONS.items() if option.for_raters}


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Protocol) if each.metadata}
