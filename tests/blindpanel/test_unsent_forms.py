import time

import pytest
from django import forms
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.urls import get_resolver, reverse

from blindpanel.accounts.unsent_forms import SECRET_FIELD
from blindpanel.models import Parcel, Study
from blindpanel.studies import membership
from tests.blindpanel.signing import LastForm, browser, pair_app, sign_in, submit, where
from tests.world import PASSWORD, make_user

TYPED = 'Quexbury <b>"typed"</b> & ünsaved'


@pytest.fixture
def ada(db):
    return make_user("Ada", may_start_studies=True)


@pytest.fixture
def tab(ada):
    """Ada's browser, and a form that is open in it."""
    client = browser()
    sign_in(client, ada)
    return client, client.get(reverse("start-study"))


def saved():
    return list(Study.objects.values_list("name", flat=True))


def test_a_form_sent_after_a_pause_is_kept_through_sign_in_and_saved_once(ada, second_factor, monkeypatch):
    client = browser()
    _, codes = pair_app(client, sign_in(client, ada))
    # Her spare codes wait there for a pilot's sheet.
    Parcel.objects.all().delete()
    form, later = client.get(reverse("start-study")), time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    page = submit(client, form, name=TYPED)
    assert "Not saved yet" in page.text
    assert "Quexbury" not in page.text
    page = submit(client, submit(client, page, email=ada.email, password=PASSWORD), code=codes[0])
    assert "Not saved yet" in page.text
    assert saved() == []
    submit(client, page)
    assert saved() == [TYPED]
    assert not Parcel.objects.exists()
    assert "Unsaved form" not in client.get("/").text


def test_the_server_cannot_read_what_it_keeps(tab):
    Session.objects.all().delete()
    submit(*tab, name=TYPED)
    assert b"Quexbury" not in bytes(Parcel.objects.get().sealed)
    assert not Session.objects.exists()
    assert "Quexbury" not in tab[0].cookies.output()


def test_only_its_author_gets_it_back(ada, tab):
    client, bea = tab[0], make_user("Bea", may_start_studies=True)
    Session.objects.all().delete()
    submit(*tab, name=TYPED)
    name = next(name for name in client.cookies if name.startswith("unsent-"))
    client.cookies[f"unsent-{bea.pk}-x"] = client.cookies[name].value
    assert "Nothing is waiting" in sign_in(client, bea).text
    client.post(reverse("sign-out"), LastForm(client.get("/").text).fields)
    submit(client, sign_in(client, ada))
    assert saved() == [TYPED]


def test_a_tab_from_before_a_new_sign_in_loses_nothing(ada, tab):
    Session.objects.all().delete()
    sign_in(tab[0], ada)
    page = submit(*tab, name=TYPED)
    assert (where(page), saved()) == (reverse("unsent-form"), [])
    submit(tab[0], page)
    assert saved() == [TYPED]


def test_a_tab_of_another_user_is_neither_saved_nor_shown(tab):
    Session.objects.all().delete()
    sign_in(tab[0], make_user("Bea", may_start_studies=True))
    page = submit(*tab, name=TYPED)
    assert (page.status_code, saved()) == (403, [])
    assert "Quexbury" not in page.text + tab[0].get(reverse("unsent-form")).text


def test_two_tabs_are_both_kept(ada, tab):
    Session.objects.all().delete()
    submit(*tab, name="One"), submit(*tab, name="Two")
    submit(tab[0], sign_in(tab[0], ada))
    assert "Unsaved form" in tab[0].get("/").text
    submit(tab[0], tab[0].get(reverse("unsent-form")))
    assert sorted(saved()) == ["One", "Two"]


def test_a_second_pause_keeps_it_once(ada, tab):
    Session.objects.all().delete()
    submit(*tab, name=TYPED)
    page = sign_in(tab[0], ada)
    Session.objects.all().delete()
    submit(tab[0], page)
    submit(tab[0], sign_in(tab[0], ada))
    assert (saved(), Parcel.objects.count()) == ([TYPED], 0)


def test_it_can_be_discarded(ada, tab):
    Session.objects.all().delete()
    submit(*tab, name=TYPED)
    tab[0].post(reverse("unsent-form"), LastForm(sign_in(tab[0], ada).text).fields)
    assert (saved(), Parcel.objects.count()) == ([], 0)


def test_it_outlives_a_fault_of_the_server(ada, tab, monkeypatch):
    def locked(*args, **kwargs):
        raise OperationalError

    client = tab[0]
    client.raise_request_exception = False
    Session.objects.all().delete()
    submit(*tab, name=TYPED)
    with monkeypatch.context() as patch:
        patch.setattr(membership, "start_study", locked)
        assert submit(client, sign_in(client, ada)).status_code == 503
    submit(client, client.get(reverse("unsent-form")))
    assert saved() == [TYPED]


def test_passphrases_and_files_are_never_kept(ada, tab):
    Session.objects.all().delete()
    submit(*tab, name=TYPED, passphrase="five secret words", file=SimpleUploadedFile("roster.csv", b"id\n1"))
    page = sign_in(tab[0], ada)
    assert set(LastForm(page.text).fields) == {"csrfmiddlewaretoken", "form_author", "unsent_form", "name"}
    assert "give them again" in page.text


def test_every_masked_field_of_the_product_counts_as_a_secret():
    def family(form):
        return [form, *(member for child in form.__subclasses__() for member in family(child))]

    assert get_resolver().url_patterns
    ours = [form for form in family(forms.Form) if not form.__module__.startswith(("django.", "allauth."))]
    fields = [pair for form in ours for pair in form.base_fields.items()]
    masked = {name for name, field in fields if isinstance(field.widget, forms.PasswordInput)}
    assert "password" in masked
    assert [name for name in masked if not SECRET_FIELD.search(name)] == []


@pytest.mark.parametrize(
    ("changes", "headers"),
    [
        ({"form_author": "1:forged", "csrfmiddlewaretoken": "x" * 64}, {}),
        ({"csrfmiddlewaretoken": ""}, {}),
        ({"csrfmiddlewaretoken": "x" * 64}, {"Sec-Fetch-Site": "cross-site"}),
    ],
)
def test_a_form_from_elsewhere_is_refused_and_not_kept(tab, changes, headers):
    client, form = tab
    page = client.post(where(form), LastForm(form.text).fields | {"name": TYPED} | changes, headers=headers)
    assert (page.status_code, saved(), Parcel.objects.count()) == (403, [], 0)


def test_a_bare_button_is_not_kept_and_leads_back_to_its_page(ada, tab):
    client, url = tab[0], reverse("account")
    fields = LastForm(client.get(url).text).fields
    Session.objects.all().delete()
    page = client.post(reverse("end-sessions"), fields, headers={"Referer": url}, follow=True)
    assert ("was not saved" in page.text, Parcel.objects.count()) == (True, 0)
    assert where(submit(client, page, email=ada.email, password=PASSWORD)) == url


def test_a_form_that_cannot_be_kept_is_said_not_to_be_saved(db, client):
    assert "was not saved" in client.post(reverse("start-study"), {"name": TYPED}, follow=True).text
