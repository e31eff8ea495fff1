import pytest
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from blindpanel import crypto
from blindpanel.digests import context

HERE, ELSEWHERE = context("study", "roster"), context("study", "scores")


def test_a_ciphertext_opens_only_with_its_key_and_purpose():
    key = crypto.new_key()
    sealed = crypto.seal(key, b"invented", HERE)
    assert crypto.unseal(key, sealed, HERE) == b"invented"
    for other_key, purpose in [(crypto.new_key(), HERE), (key, ELSEWHERE)]:
        with pytest.raises(crypto.WrongKey):
            crypto.unseal(other_key, sealed, purpose)


def test_every_altered_byte_is_noticed():
    key = crypto.new_key()
    sealed = crypto.seal(key, b"invented", HERE)
    for place in range(len(sealed)):
        altered = bytearray(sealed)
        altered[place] ^= 1
        with pytest.raises(crypto.WrongKey):
            crypto.unseal(key, bytes(altered), HERE)


def test_equal_texts_give_different_ciphertexts():
    key = crypto.new_key()
    assert crypto.seal(key, b"yes", HERE) != crypto.seal(key, b"yes", HERE)


def test_only_the_private_half_opens_what_was_sealed_to_the_public():
    private = crypto.new_key()
    public = crypto.public_half(private)
    sealed = crypto.seal_to(public, b"invented", HERE)
    assert crypto.unseal_as(private, sealed, HERE) == b"invented"
    for key, purpose in [(public, HERE), (crypto.new_key(), HERE), (private, ELSEWHERE)]:
        with pytest.raises(crypto.WrongKey):
            crypto.unseal_as(key, sealed, purpose)


@pytest.mark.real_argon2
def test_passphrases_are_stretched_at_the_cost_that_rfc_9106_recommends():
    salt = bytes(range(16))
    second_setting = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=2**16)
    assert crypto.stretch("invented words", salt) == second_setting.derive(b"invented words")
