"""The custodian's review: the words hidden on suspicion, the texts to read, and the approval."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from blindpanel.errors import BadInput, WrongState
from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.web.forms import ConfirmForm
from blindpanel.web.pages import done, form_page
from deidentify.redaction import terms
from deidentify.storage.work import working
from deidentify.views.unlocking import Locked, key_for
from panel.cases import editing, reading, review, words
from panel.cases.preparation import Preparation, is_outdated
from panel.cases.prepared import PreparedCases
from panel.cases.reading import Text
from panel.core.protocol_words import period
from panel.models import Round, State
from panel.views import require_seen, round_view

TEXTS_A_PAGE, WORDS_A_PAGE = 50, 200
# About how many bytes a page's texts may take.
ROOM = 200_000
# So few words stand on the review's first page.
FEW_WORDS = 30
APPROVED = "The cases are approved. The admin can now open the round."


@dataclass(repr=False)
class Posted:
    """What one sending of a page of the review asks for."""

    changes: list[editing.Change]
    hide: list[str]
    restore: list[str]
    hide_again: list[str]

    @classmethod
    def of(cls, request: HttpRequest, label: str = "") -> "Posted":
        posted, changes = request.POST, []
        for id in posted.getlist("shown"):
            typed = posted.get(f"text-{id}")
            if typed is not None and not reading.is_unchanged(id, typed):
                changes.append(editing.Change(id, typed, label or posted.get(f"case-{id}", "")))
        hide = [line.strip() for line in posted.get("hide", "").splitlines() if line.strip()]
        return cls(changes, hide, posted.getlist("restore"), posted.getlist("hide_again"))


@round_view(Can.HOLD_KEY, State.DRAWN)
def review_cases(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    context: dict[str, Any] = {}
    if request.method == "POST":
        try:
            return _go_on(request, actor, round)
        except (BadInput, WrongState) as problem:
            context["problem"] = problem

    prepared, cases = review.review_of(actor, round), PreparedCases(round)
    texts = reading.all_texts(cases, prepared)
    lists = {
        "unread": [text for text in texts if text.unread],
        "read": [text for text in texts if text.read and not text.category],
        "categories": [text for text in texts if text.category],
    }
    show = request.GET.get("show", "")
    show = show if show in lists else "unread"
    context |= _texts_page(request, lists[show])
    first = show == "unread" and context["page"].number == 1
    if first and 0 < prepared.suspected_words <= FEW_WORDS:
        with suppress(Locked):
            context["words"] = words.suspected_words(actor, round, key_for(request, actor, to="read_words"))
    context |= {
        "round": round,
        "prepared": prepared,
        "outdated": is_outdated(round, prepared),
        "set_aside": _set_aside(prepared),
        "layout": cases.layout,
        "cases": len(cases.labels),
        "empty": reading.empty_cases(cases, prepared),
        "period": period(round.protocol),
        "show": show,
        "counts": {name: len(listed) for name, listed in lists.items()},
        "to_read": len(texts) - len(lists["categories"]),
        "last": len(context["entries"]) == len(lists["unread"]),
        "seen": reading.version_of(round, texts, prepared),
    }
    return _render(request, "panel/review.html", context)


@round_view(Can.HOLD_KEY, State.DRAWN)
def review_words(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    review.review_of(actor, round)
    context: dict[str, Any] = {"round": round}
    if request.method == "POST":
        try:
            return done(request, _save(request, actor, round), request.get_full_path())
        except (BadInput, WrongState) as problem:
            context["problem"] = problem
    key = key_for(request, actor, to="read_words")
    restored = terms.restored_words(key)
    suspected = words.suspected_words(actor, round, key)
    show = "restored" if request.GET.get("show") == "restored" else "hidden"
    listed: list[Any] = restored if show == "restored" else suspected
    context |= {
        "show": show,
        "counts": {"hidden": len(suspected), "restored": len(restored)},
        "page": Paginator(listed, WORDS_A_PAGE).get_page(request.GET.get("page")),
    }
    return _render(request, "panel/review/words.html", context)


@round_view(Can.HOLD_KEY, State.DRAWN)
def edit_case(request: HttpRequest, actor: Actor, round: Round, label: str) -> HttpResponse:
    texts = review.texts_to_review(actor, round, label)
    context: dict[str, Any] = {"round": round, "label": label}
    if request.method == "POST":
        try:
            return done(request, _save(request, actor, round, label), request.get_full_path())
        except (BadInput, WrongState) as problem:
            context["problem"] = problem
    context["singled_out"] = label in review.review_of(actor, round).singled_out
    return _render(request, "panel/review/case.html", context | _texts_page(request, texts, label))


@round_view(Can.HOLD_KEY, State.DRAWN)
def approve(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    texts = review.texts_to_review(actor, round)
    seen = reading.version_of(round, texts, review.review_of(actor, round))
    unread = [text for text in texts if text.unread]

    def submit() -> HttpResponse:
        require_seen(request, seen)
        review.approve_cases(actor, round)
        return done(request, APPROVED, round)

    return form_page(
        request,
        ConfirmForm,
        submit,
        title=f"Approve the cases of round {round.number}",
        button="Approve without reading them" if unread else "Approve the cases",
        template="panel/review/approve.html",
        round=round,
        seen=seen,
        danger=bool(unread),
        back=round.url("review"),
        unread=len(unread),
        set_aside=sum(text.set_aside for text in unread),
        fields=list(dict.fromkeys(text.fields[0] for text in unread)),
    )


def _set_aside(prepared: Preparation) -> list[str]:
    """A whole source stands for its fields."""
    implied = set(prepared.withheld)
    for key in prepared.set_aside:
        implied.update(prepared.sources.get(key, []))
    return [key for key in prepared.set_aside if key not in implied]


def _go_on(request: HttpRequest, actor: Actor, round: Round) -> HttpResponse:
    """The last page of texts also approves, unless there is more to read than it showed."""
    step = request.POST.get("step")
    seen = reading.version_of(round, review.texts_to_review(actor, round), review.review_of(actor, round))
    message = _save(request, actor, round, mark_read=step in ("read", "approve"))
    if step != "approve":
        return done(request, message, f"{request.get_full_path()}#texts" if step == "read" else request.get_full_path())
    if request.POST.get("seen") != seen or any(text.unread for text in review.texts_to_review(actor, round)):
        return redirect(round.url("approve"))
    review.approve_cases(actor, round)
    return done(request, APPROVED, round)


def _save(request: HttpRequest, actor: Actor, round: Round, label: str = "", *, mark_read: bool = False) -> str:
    """Say what was done, without a word of the material."""
    posted = Posted.of(request, label)
    for_one_case = bool(label) and request.POST.get("hide_in") == "case"
    add_terms = [] if for_one_case else posted.hide
    changes_words = add_terms or posted.restore or posted.hide_again
    key = key_for(request, actor, to="edit_case") if posted.changes or posted.hide or changes_words else None
    with working(actor, Can.HOLD_KEY):
        if mark_read:
            review.mark_read(actor, round, request.POST.getlist("shown"))
        if key and posted.changes:
            editing.correct_texts(actor, round, key, posted.changes)
        if key and posted.hide and for_one_case:
            editing.hide_in_case(actor, round, key, label, posted.hide)
    if key and changes_words:
        words.change_words(actor, key, restore=posted.restore, hide_again=posted.hide_again, add_terms=add_terms)
    counts = {
        "Texts corrected": len(posted.changes),
        "Words hidden": len(posted.hide) + len(posted.hide_again),
        "Words restored": len(posted.restore),
    }
    said = [f"{what}: {count:,}." for what, count in counts.items() if count]
    return " ".join(said) or ("Your progress is saved." if mark_read else "Nothing was changed.")


def _texts_page(request: HttpRequest, texts: list[Text], label: str = "") -> dict[str, Any]:
    """After a refusal it holds what was typed, even for a text that is no longer there."""
    page = _paged(texts, request.GET.get("page"))
    typed = {change.id: change for change in Posted.of(request, label).changes}
    entries = [(text, typed.pop(text.id, None)) for text in page[0]]
    return {"page": page, "entries": entries, "unsaved": typed.values()}


def _paged(texts: list[Text], number: str | None) -> "Page[list[Text]]":
    """A page holds one item, the list of its texts, since long texts make for fewer of them."""
    pages: list[list[Text]] = [[]]
    used = 0
    for text in texts:
        # A text stands twice, escaped and marked up, with a choice for each of its cases.
        size = 800 + 3 * len(text.text.encode()) + 30 * text.text.count("[") + 30 * len(text.cases)
        if pages[-1] and (len(pages[-1]) == TEXTS_A_PAGE or used + size > ROOM):
            pages.append([])
            used = 0
        pages[-1].append(text)
        used += size
    return Paginator(pages, 1).get_page(number)


def _render(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    context["posted"] = Posted.of(request)
    return render(request, template, context, status=context["problem"].status if "problem" in context else 200)
