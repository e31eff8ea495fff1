"""The identity key, and what a custodian adds to the roster with it."""

from typing import Any

from rest_framework.serializers import BooleanField, CharField, IntegerField, ListField

from blindpanel.studies.access import Actor, require_unshredded
from blindpanel.studies.roles import Can
from deidentify.keys import custody
from deidentify.keys.identity import find_keyring
from deidentify.redaction import terms as stored_terms
from deidentify.roster import raters
from deidentify.views.forms import NewPassphraseForm
from panel.cases.words import change_words
from panel.studies import identity_rotation, roster
from restapi.endpoint import endpoint
from restapi.serializers import Passphrase, gives, identifier, secret, takes, texts

NEW = {"new_passphrase": secret(str(NewPassphraseForm.base_fields["new_passphrase"].help_text))}
WithCode = takes("Code", code=secret("The join code or the recovery code."), **NEW)
PassphraseChange = takes("PassphraseChange", passphrase=secret(), **NEW)
Recovery = gives("Recovery", recovery_code=CharField(help_text="Shown only now. Lock it away, apart from the server."))
Keys = gives(
    "Keys",
    created=BooleanField(),
    holders=ListField(child=IntegerField(), help_text="The members who have a passphrase."),
    invited=ListField(child=IntegerField(), help_text="The members whose join code still works."),
    recovery_code_exposed=BooleanField(help_text="Its holder has left the study, so replace it."),
)
KnownRater = takes(
    "KnownRater",
    member=identifier(),
    personal_id=CharField(max_length=200, allow_null=True, help_text="Null for a rater who is not on the roster."),
)
RaterCheck = takes(
    "RaterCheck",
    passphrase=secret(),
    known=KnownRater(many=True, default=list, help_text="Raters whom the roster knows by another address and name."),
    dry_run=BooleanField(default=False, help_text="Only say who would be found."),
)
RaterFound = gives(
    "RaterFound",
    member=IntegerField(source="member.pk"),
    found_by=CharField(allow_null=True, help_text="id, earlier, email or name; null if nobody was found."),
    personal_id=CharField(),
    name=CharField(),
    namesakes=IntegerField(help_text="How many people have the rater's name, where that is too many to tell."),
)
RatersChecked = gives("RatersChecked", on_roster=IntegerField(), raters=RaterFound(many=True))


@endpoint(Can.HOLD_KEY, gives=Keys)
def get_keys(actor: Actor) -> Any:
    """See who holds the identity key."""
    study = actor.study
    require_unshredded(study)
    return {
        "created": find_keyring(study) is not None,
        "holders": [member.pk for member in custody.key_holders(study)],
        "invited": [member.pk for member in custody.join_code_holders(study)],
        "recovery_code_exposed": custody.recovery_code_is_exposed(study),
    }


@endpoint(Can.HOLD_KEY, takes=takes("Key", **NEW), gives=Recovery, creates=True)
def create_key(actor: Actor, new_passphrase: str) -> Any:
    """Create the identity key."""
    return {"recovery_code": custody.create_key(actor, passphrase=new_passphrase)}


@endpoint(
    Can.HOLD_KEY,
    takes=takes("Sharing", passphrase=secret(), member=identifier()),
    gives=gives("JoinCode", join_code=CharField(help_text="Shown only now.")),
)
def share_key(actor: Actor, passphrase: str, member: int) -> Any:
    """Make a join code for a further custodian."""
    return {"join_code": custody.issue_join_code(actor, passphrase=passphrase, member_id=member)}


@endpoint(Can.HOLD_KEY, takes=WithCode)
def join_key(actor: Actor, **secrets: str) -> None:
    """Take up the key with a join code."""
    custody.join(actor, **secrets)


@endpoint(Can.HOLD_KEY, takes=PassphraseChange)
def change_passphrase(actor: Actor, **secrets: str) -> None:
    """Change your passphrase."""
    custody.change_passphrase(actor, **secrets)


@endpoint(Can.HOLD_KEY, takes=WithCode, gives=Recovery)
def recover_key(actor: Actor, **secrets: str) -> Any:
    """Set a new passphrase with the recovery code.

    The code works once, and you get a new one.
    """
    return {"recovery_code": custody.recover(actor, **secrets)}


@endpoint(Can.HOLD_KEY, takes=Passphrase, gives=Recovery)
def replace_recovery_code(actor: Actor, passphrase: str) -> Any:
    """Replace the recovery code."""
    return {"recovery_code": custody.replace_recovery_code(actor, passphrase=passphrase)}


@endpoint(Can.HOLD_KEY, takes=PassphraseChange, gives=Recovery)
def replace_identity_key(actor: Actor, **secrets: str) -> Any:
    """Replace the identity key.

    People keep their codes. Every other custodian then needs a join code.
    """
    return {"recovery_code": identity_rotation.replace_identity_key(actor, **secrets)}


@endpoint(Can.HOLD_KEY)
def rotate_key(actor: Actor) -> None:
    """Rotate the data key."""
    custody.rotate_data_key(actor)


@endpoint(Can.HOLD_KEY, takes=RaterCheck, gives=RatersChecked)
def check_raters(actor: Actor, passphrase: str, known: list[dict[str, Any]], dry_run: bool) -> Any:
    """Check the raters against the roster.

    Those who are on it are left out of the population. A correction brings back whoever was taken for a rater.
    """
    personal_ids = {rater["member"]: rater["personal_id"] for rater in known}
    key = custody.unlock(actor, passphrase, to="check_raters")
    findings = raters.find_raters(actor, key, personal_ids)
    if not dry_run:
        roster.leave_out_raters(actor, key, findings)
    return {"on_roster": sum(bool(finding.code) for finding in findings), "raters": findings}


@endpoint(Can.HOLD_KEY, takes=Passphrase, gives=gives("Terms", terms=texts()))
def read_terms(actor: Actor, passphrase: str) -> Any:
    """Read the further terms to redact."""
    return {"terms": stored_terms.terms(custody.unlock(actor, passphrase, to="read_terms"))}


@endpoint(Can.HOLD_KEY, takes=takes("Terms", passphrase=secret(), terms=texts(max_length=10_000)))
def change_terms(actor: Actor, passphrase: str, terms: list[str]) -> None:
    """Set the further terms to redact, such as nicknames and project names.

    They apply at once to the rounds under review. One whose cases change needs approval again.
    """
    change_words(actor, custody.unlock(actor, passphrase, to="change_terms"), add_terms=terms, replace_terms=True)
