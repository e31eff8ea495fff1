"""The life of the keys: creating, sharing, changing, recovering and rotating them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from blindpanel.errors import NotFound
from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.membership import current_members
from blindpanel.studies.roles import Can, Role
from blindpanel.web.forms import CodeField, ConfirmForm, SecretField
from blindpanel.web.pages import done, form_page, study_view
from deidentify.keys import custody
from deidentify.keys.identity import find_keyring, keyring
from deidentify.views.forms import NewPassphraseForm, PassphraseForm
from deidentify.views.unlocking import stay_unlocked

WITH_RECOVERY = "deidentify/passphrase_form.html"


class ChangeForm(NewPassphraseForm):
    passphrase = SecretField(label="Present passphrase")
    field_order = ["passphrase"]


class JoinForm(NewPassphraseForm):
    code = CodeField(label="Join code")
    field_order = ["code"]


class RecoverForm(NewPassphraseForm):
    code = CodeField(label="Recovery code", help_text="Eight groups of four characters, shown when the key was made.")
    field_order = ["code"]


@require_safe
@study_view(Can.HOLD_KEY)
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    study = actor.study
    require_unshredded(study)
    context = {
        "keyring": find_keyring(study),
        "custodians": current_members(study, Role.CUSTODIAN),
        "holders": list(custody.key_holders(study)),
        "invited": list(custody.join_code_holders(study)),
        "me": actor.require(Can.HOLD_KEY),
        "recovery": custody.recovery_wrap(study),
        "exposed": custody.recovery_code_is_exposed(study),
        "unfinished": custody.switch_is_unfinished(study),
        "rotated_at": study.audit_trail.filter(action="key.rotated").values_list("time", flat=True).last(),
    }
    return render(request, "deidentify/keys.html", context)


@study_view(Can.HOLD_KEY)
def create(request: HttpRequest, actor: Actor) -> HttpResponse:
    custody.require_no_key(actor.study)

    def submit(new_passphrase: str) -> HttpResponse:
        code = custody.create_key(actor, passphrase=new_passphrase)
        stay_unlocked(request, actor, new_passphrase)
        return show_recovery_code(request, "The identity key is made", code, actor.study.get_absolute_url())

    lead = (
        "The identity key locks the employees' names, and gives each person a code in their place. Your passphrase "
        "opens it. The server never keeps the passphrase, so nobody can reset it for you."
    )
    back = actor.study.get_absolute_url()
    return form_page(
        request,
        NewPassphraseForm,
        submit,
        title="Create the identity key",
        lead=lead,
        button="Create the key",
        back=back,
    )


@study_view(Can.HOLD_KEY)
def share(request: HttpRequest, actor: Actor, member_id: int) -> HttpResponse:
    custody.require_holder(actor)
    joiner = current_members(actor.study, Role.CUSTODIAN).filter(pk=member_id).first()
    if joiner is None:
        raise NotFound("There is no such custodian.")

    def submit(passphrase: str) -> HttpResponse:
        code = custody.issue_join_code(actor, passphrase=passphrase, member_id=member_id)
        lead = (
            f"Hand it over in person or by phone. It works once, for {custody.JOIN_CODE_LIFE.days} days, "
            "and only from their account, under Keys."
        )
        context = {"title": f"Join code for {joiner.user}", "lead": lead, "secret": code, "back": _home(actor)}
        return render(request, "blindpanel/secret.html", context)

    title = f"Give {joiner.user} the key"
    lead = (
        f"You get a one-time code, with which {joiner.user} ({joiner.email}) sets a passphrase of their own. "
        "They can then learn who is behind every code."
    )
    return form_page(
        request,
        PassphraseForm,
        submit,
        title=title,
        lead=lead,
        button="Make a join code",
        template=WITH_RECOVERY,
        back=_home(actor),
    )


@study_view(Can.HOLD_KEY)
def join(request: HttpRequest, actor: Actor) -> HttpResponse:
    keyring(actor.study)

    def submit(**fields: str) -> HttpResponse:
        custody.join(actor, **fields)
        stay_unlocked(request, actor, fields["new_passphrase"])
        return done(request, "You now hold the identity key.", _home(actor))

    lead = "Type the join code that another custodian gave you, and choose a passphrase of your own."
    return form_page(
        request, JoinForm, submit, title="Take up the key", lead=lead, button="Take up the key", back=_home(actor)
    )


@study_view(Can.HOLD_KEY)
def change_passphrase(request: HttpRequest, actor: Actor) -> HttpResponse:
    custody.require_holder(actor)

    def submit(**fields: str) -> HttpResponse:
        custody.change_passphrase(actor, **fields)
        return done(request, "Your passphrase is changed.", _home(actor))

    title = "Change your passphrase"
    lead = "Nothing else changes. Your old passphrase then opens nothing, not even a backup of the database."
    return form_page(
        request,
        ChangeForm,
        submit,
        title=title,
        lead=lead,
        button="Change the passphrase",
        template=WITH_RECOVERY,
        back=_home(actor),
    )


@study_view(Can.HOLD_KEY)
def recover(request: HttpRequest, actor: Actor) -> HttpResponse:
    keyring(actor.study)

    def submit(**fields: str) -> HttpResponse:
        code = custody.recover(actor, **fields)
        stay_unlocked(request, actor, fields["new_passphrase"])
        return show_recovery_code(request, "The key is recovered", code, _home(actor))

    lead = (
        "The study's recovery code lets you set a new passphrase. It works once, and you then get a new one. "
        "If you do not have it, another custodian can give you a join code under Keys."
    )
    return form_page(
        request, RecoverForm, submit, title="Recover the key", lead=lead, button="Recover the key", back=_home(actor)
    )


@study_view(Can.HOLD_KEY)
def replace_recovery_code(request: HttpRequest, actor: Actor) -> HttpResponse:
    custody.require_holder(actor)

    def submit(passphrase: str) -> HttpResponse:
        code = custody.replace_recovery_code(actor, passphrase=passphrase)
        return show_recovery_code(request, "The recovery code is replaced", code, _home(actor))

    title, lead = "Replace the recovery code", "The present code stops working, and you are shown a new one."
    return form_page(
        request,
        PassphraseForm,
        submit,
        title=title,
        lead=lead,
        button="Replace the code",
        template=WITH_RECOVERY,
        back=_home(actor),
    )


@study_view(Can.HOLD_KEY)
def rotate(request: HttpRequest, actor: Actor) -> HttpResponse:
    require_unshredded(actor.study)

    def submit() -> HttpResponse:
        custody.rotate_data_key(actor)
        return done(request, "The data key is rotated. Ask the site's operator for a fresh backup.", _home(actor))

    lead = (
        "Everything in the study is locked again under a new key, and the old key is deleted. Earlier database backups "
        "then open only with a copy of the key folder from their own time. Codes and passphrases stay as they are."
    )
    return form_page(
        request, ConfirmForm, submit, title="Rotate the data key", lead=lead, button="Rotate the key", back=_home(actor)
    )


def _home(actor: Actor) -> str:
    return reverse("keys", args=[actor.study.pk])


def show_recovery_code(request: HttpRequest, title: str, code: str, back: str) -> HttpResponse:
    lead = (
        "This is the study's recovery code. Write it down and lock it away, apart from this server. "
        "If every passphrase is lost, nothing else opens the names."
    )
    context = {"title": title, "lead": lead, "secret": code, "back": back, "onward": "I have stored the code"}
    context["name"] = "Blind Panel study recovery code"
    return render(request, "blindpanel/secret.html", context)
