from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from blindpanel.studies.access import Actor
from blindpanel.studies.roles import Can
from blindpanel.web.pages import form_page, study_view
from deidentify.keys import custody
from deidentify.views.keys import WITH_RECOVERY, ChangeForm, show_recovery_code
from panel.studies.identity_rotation import replace_identity_key


@study_view(Can.HOLD_KEY)
def replace(request: HttpRequest, actor: Actor) -> HttpResponse:
    custody.require_holder(actor)
    back = reverse("keys", args=[actor.study.pk])

    def submit(**passphrases: str) -> HttpResponse:
        code = replace_identity_key(actor, **passphrases)
        return show_recovery_code(request, "The identity key is replaced", code, back)

    lead = (
        "Do this if someone may have taken the key. The names are locked again under a new one, which only you hold: "
        "the recovery code changes, and other custodians need a join code from you. People who have a code keep it, "
        "so the old key can still tell theirs. To give everyone a new code, start a new study. In a large study this "
        "takes minutes. Afterwards, ask the site's operator to make a fresh backup and destroy the older keys files."
    )
    return form_page(
        request,
        ChangeForm,
        submit,
        title="Replace the identity key",
        lead=lead,
        button="Replace the key",
        template=WITH_RECOVERY,
        back=back,
    )
