from django.urls import reverse

from blindpanel.studies.roles import Role
from deidentify.keys import custody, unlocked
from deidentify.redaction import terms
from panel.studies.members import remove_member
from tests.world import PASSPHRASE, World, full_name

NEW = "another handful of invented words"


def twice(passphrase):
    return {"New passphrase": passphrase, "The same again": passphrase}


def secret(browser_tab):
    return browser_tab.page.locator("#secret").inner_text()


def test_a_custodian_creates_changes_recovers_and_rotates(tab):
    world = World(loaded=False)
    cy = tab(world.custodian).go(reverse("keys", args=[world.study.pk])).press("Create the identity key")
    cy.fill({"New passphrase": PASSPHRASE, "The same again": NEW}).press("Create the key").look("create-key")
    assert "The two passphrases differ" in cy.text
    recovery_code = secret(cy.fill(twice(PASSPHRASE)).press("Create the key").look_everywhere("recovery-code"))
    assert cy.press("I have stored the code").page.url.endswith(world.study.get_absolute_url())
    key = world.key.secret

    cy.press("Keys").press("Change your passphrase").look("change-passphrase")
    cy.fill({"Present passphrase": PASSPHRASE, **twice(NEW)}).press("Change the passphrase")
    assert "Your passphrase is changed" in cy.text

    cy.press("Recover the key").look_everywhere("recover-key").fill(
        {"Recovery code": recovery_code, **twice(NEW + "!")}
    )
    assert secret(cy.press("Recover the key")) != recovery_code

    cy.press("I have stored the code").press("Rotate the data key").look("rotate-key").press("Rotate the key")
    assert "The data key is rotated" in cy.text
    assert custody.unlock(world.custodian, NEW + "!", to="test").secret == key

    cy.look("keys-held").press("Replace the identity key").look("replace-identity-key")
    cy.fill({"Present passphrase": NEW + "!", **twice(NEW)}).press("Replace the key")
    assert "The identity key is replaced" in cy.text
    assert custody.unlock(world.custodian, NEW, to="test").secret != key


def test_a_second_custodian_joins_and_replaces_the_first_ones_recovery_code(tab, world):
    joiner, page = world.join("Cleo", Role.CUSTODIAN), reverse("keys", args=[world.study.pk])
    cy = tab(world.custodian).go(page).look("keys").press("Make a join code for Cleo").look("share-key")
    code = secret(cy.fill({"Passphrase": PASSPHRASE}).press("Make a join code"))

    cleo = tab(joiner).go(page).press("Take up the key").fill({"Join code": code, **twice(NEW)})
    assert cleo.press("Take up the key").text.count("Holds the key") == 2

    remove_member(world.admin, world.custodian.members[0].pk)
    cleo.go(page).look("keys-exposed").press("Replace it now").fill({"Passphrase": NEW}).press("Replace the code")
    assert "has been removed" not in cleo.press("I have stored the code").text


def test_raters_are_checked_and_terms_changed(tab, world):
    cy = tab(world.custodian).go(reverse("check-raters", args=[world.study.pk]))
    cy.fill({"2. Personal ID of Rita": "XX999"}).press("Check the raters").look("unlock").unlock().look("check-raters")
    assert "rater 2 fits nobody" in cy.text
    assert "XX999" not in cy.text + cy.page.url
    cy.fill({"2. Personal ID of Rita": "zq70007"}).press("Check the raters")
    assert f"2. Rita {full_name(7)} (ZQ70007) The ID you gave" in cy.look("raters-found").text
    cy.press("Confirm")
    assert "Checked 3 raters: 1 on the roster" in cy.text

    terms.change_terms(world.custodian, world.key, add=["Bluebird"])
    cy.press("Data and tools").press("Terms to redact")
    assert cy.look("terms").page.get_by_label("Terms").input_value() == "Bluebird"
    unlocked.lock(world.custodian)
    cy.fill({"Terms": "Kestrel\nZeph"}).press("Save the terms").unlock("a wrong guess").look("unlock-wrong").unlock()
    assert terms.terms(world.key) == ["Kestrel", "Zeph"]
