"""Reading a roster, scores and case material together before any is stored, and then loading them."""

from dataclasses import dataclass, field
from typing import IO, Any, cast

from django import forms
from django.http import QueryDict

from blindpanel.errors import BadInput, Question, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.locking import alone
from blindpanel.tables import Table
from blindpanel.tables.sheets import WhichSheet
from blindpanel.web.extensions import check_extension
from deidentify.keys.identity import IdentityKey, keyring
from deidentify.material import catalogue, naming, placing
from deidentify.roster import directory
from deidentify.roster.directory import Directory
from evaluation.pilot.sent_files import Holds, SentFile
from panel.models import Tool
from panel.studies import tools
from panel.uploads.base import Option, Understood, Upload
from panel.uploads.forms import offered_options, options_form, posted_options
from panel.uploads.material import MaterialUpload
from panel.uploads.roster import RosterUpload
from panel.uploads.scores import ScoresUpload
from panel.uploads.source_forms import PlaceForm, posted_place
from panel.views.material import COUNTED_BYTES, READING
from panel.views.uploads import ROWS_SHOWN

_ASKED_IN_VIEW = ("source", "earlier", "from_tool")


class WaitsForRoster(WrongState):
    pass


class ToolNameForm(forms.Form):
    tool = forms.CharField(label="Name of the tool", max_length=80, help_text="Raters never see it.")


@dataclass(repr=False)
class Check:
    """What was understood of one file, or what stands in the way."""

    sent: SentFile
    upload: Upload[Any]
    table: Table | None = None
    understood: Understood | None = None
    # False for a long file, whose counts are those of its start.
    counted: bool = True
    trouble: BadInput | WrongState | None = None
    # How it is read, and what only the user can say of it.
    options: forms.Form | None = None
    about: forms.Form | None = None
    sample: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_question(self) -> bool:
        return isinstance(self.trouble, Question)

    @property
    def waits(self) -> bool:
        return isinstance(self.trouble, WaitsForRoster)

    @property
    def read_as(self) -> list[tuple[str, str]]:
        """The options that were settled, in the page's words."""
        settled = []
        for name, value in self.understood.options.items() if self.understood else ():
            option = self.upload.options[name]
            if value and name not in _ASKED_IN_VIEW:
                words = ", ".join(value) if isinstance(value, list) else option.choices.get(value, value)
                settled.append((option.label, words))
        return settled

    @property
    def ready(self) -> bool:
        return self.understood is not None and (self.about is None or self.about.is_valid())

    @property
    def sample_rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.sample.values(), strict=True))

    @property
    def shown(self) -> object:
        """What must not change between the page that was read and the loading."""
        if self.understood is None:
            return None
        read_with = {name: value for name, value in self.understood.options.items() if name not in _ASKED_IN_VIEW}
        # A file's kind changes none of its counts.
        read_with.pop("kind", None)
        return self.sent.ticket, self.understood.counts, self.understood.left_out, read_with


class Checker:
    def __init__(self, actor: Actor, key: IdentityKey, posted: QueryDict) -> None:
        self.actor, self.key, self.posted = actor, key, posted
        # The roster that is among the files, once it has been read.
        self._waiting: Directory | None = None
        self._sources = catalogue.sources(key)
        # The names of the sources that these files would make, by their header.
        self._new_sources: dict[tuple[str, ...], str] = {}

    def check(self, sent: SentFile) -> Check:
        """Call it for the roster first."""
        check, answers = Check(sent, self._upload(sent.holds)), sent.answers(self.posted)
        offers = READING if sent.holds == Holds.MATERIAL else check.upload.options
        chosen = posted_options(offers, answers)
        try:
            self._require_wanted(sent.holds)
            check.table = self._table(check, answers.get("sheet") or None)
            self._read(check, check.table, chosen, answers)
        except WhichSheet as question:
            check.trouble = question
            check.options = options_form({"sheet": Option("Sheet", "choice", question.names)}, [], {})
        except (BadInput, WrongState) as trouble:
            check.trouble = trouble
        if check.table is not None:
            chosen = check.understood.options if check.understood else chosen
            asked = check.trouble.option if isinstance(check.trouble, Question) else None
            check.options = options_form(offered_options(offers, chosen, asked), check.table.header, chosen)
            check.sample = check.upload.sample(check.table, chosen, ROWS_SHOWN)
        if sent.holds == Holds.SCORES and not self.actor.study.tools.exists():
            named = {"tool": self.posted.get("tool", "")}
            check.about = ToolNameForm(named if "confirm" in self.posted else None, initial=named)
        if check.options is not None:
            check.options.prefix = sent.prefix
        return check

    def load(self, check: Check) -> str:
        """Store a file that is ready, and say what was loaded."""
        assert check.table is not None and check.understood is not None
        upload, options = check.upload, check.understood.options
        if check.sent.holds == Holds.MATERIAL:
            return _material_in_words(upload.load(check.table, options, self.key))
        with alone(self.actor.study):
            # Another tab may have been quicker.
            self._require_wanted(check.sent.holds)
            if check.about is not None:
                upload = ScoresUpload(self.actor, tools.add_tool(self.actor, name=check.about.cleaned_data["tool"]))
            counts = upload.load(check.table, options, self.key).counts
        if check.sent.holds == Holds.ROSTER:
            return f"Roster: {counts['people']:,} people."
        return f"Scores: {counts['scored']:,} people."

    def _upload(self, holds: Holds) -> Upload[Any]:
        if holds == Holds.ROSTER:
            return RosterUpload(self.actor)
        if holds == Holds.SCORES:
            return ScoresUpload(self.actor, self.actor.study.tools.first() or Tool(study=self.actor.study))
        return MaterialUpload(self.actor)

    def _require_wanted(self, holds: Holds) -> None:
        if holds not in wanted_files(self.actor):
            raise WrongState(f"The study has its {holds} by now. Leave this file out, or load it under Data and tools.")

    def _table(self, check: Check, sheet: str | None) -> Table:
        file = cast(IO[bytes], check.sent.open(self.actor))
        check_extension(check.sent.name, file)
        if isinstance(check.upload, MaterialUpload):
            return check.upload.table(file, sheet)
        return check.upload.table(file.read(), sheet)

    def _read(self, check: Check, table: Table, chosen: dict[str, Any], answers: QueryDict) -> None:
        upload = check.upload
        if isinstance(upload, RosterUpload):
            reading, check.understood = upload.read(table, directory.NOBODY, chosen)
            self._waiting = Directory([], reading.roster)
            return
        if self._waiting is None and not keyring(self.actor.study).people:
            raise WaitsForRoster("This file is read as soon as the roster has been.")
        people = self._waiting or upload.people(self.key)
        if isinstance(upload, MaterialUpload):
            self._read_material(check, upload, table, people, chosen | posted_place(answers))
        else:
            check.understood = upload.read(table, people, chosen)[1]

    def _read_material(
        self, check: Check, upload: MaterialUpload, table: Table, people: Directory, chosen: dict[str, Any]
    ) -> None:
        """A file goes into the source that has its name, as the months of one log do."""
        upload.sources, chosen["earlier"] = self._sources, "keep"
        alike = placing.with_same_header(self._sources, table.header)
        chosen["source"] = chosen["source"] or (alike.name if alike else self._new_sources.get(tuple(table.header)))
        try:
            reading = upload.parse_for_study(table, people, chosen)
            if not chosen["source"]:
                taken = [*(source.name for source in self._sources), *self._new_sources.values()]
                name = naming.from_file_name(check.sent.name) or reading.kind.capitalize()
                chosen["source"] = naming.unused(name, taken)
            self._new_sources.setdefault(tuple(table.header), chosen["source"])
            naming.check_name(chosen["source"], people.roster)
            understood = upload.understand(reading, chosen)
            check.counted = getattr(table, "size", 0) <= COUNTED_BYTES
            check.understood = upload.counted(reading, understood) if check.counted else understood
        finally:
            # Also beside a question, so that answering it loses nothing.
            was_asked = "confirm" in self.posted and f"{check.sent.prefix}-source" in self.posted
            scores = reading.score_columns if check.understood else []
            check.about = PlaceForm(self.posted if was_asked else None, chosen=chosen, sources=[], scores=scores)
            check.about.prefix = check.sent.prefix


def wanted_files(actor: Actor) -> list[Holds]:
    """A roster and scores are replaced on their own pages, which say what would be lost."""
    wanted = [] if keyring(actor.study).people else [Holds.ROSTER]
    if not actor.study.tools.filter(scored__gt=0).exists():
        wanted.append(Holds.SCORES)
    return [*wanted, Holds.MATERIAL]


def _material_in_words(loaded: Understood) -> str:
    counts = loaded.counts
    said = f"{loaded.options['source']}: {counts['rows']:,} rows about {counts['people']:,} people"
    if left_out := counts.get("rows_left_out"):
        said += f", with {left_out:,} more left out"
    if loaded.options["from_tool"]:
        said += ", kept from raters as the tool's own output"
    return f"{said}."
