"""Every way in which people make up a password, in every kind of place."""

import random
import re

import pytest

from redacting import dotted, redact

NOUNS = "walnut dolphin harbor lantern meadow oyster pirate saddle thunder velvet biscuit glacier".split()
# w is a word, W one with a capital, L one with digits for letters, and # a digit.
PASSWORDS = "W-W-## W_W_## w-w-## w.w.## W-W-W-# w-w-w-# W#-W#-W# W-##-W W-W-W L-w# L-W L_L w_W### W-W-##! WW!".split()
PLACES = [
    "the password is {}",
    "Das Passwort lautet {}.",
    "password: {}",
    "Password:\n{}",
    "| user | password |\n|---|---|\n| admin | {} |",
    "user,password\nann,{}",
    "tool --password {} --verbose",
    "user=ann password={} db=shop",
    "- name: DB_PASSWORD\n  value: {}",
]
PHRASES = ["W, w & w ##!", "W, W ####!", "w-w w-w ##", "W & W ####", "w w w w.", "W w (##)", "W## W##"]
PHRASES += ["My w, W, is # years old!", "Wé##! Wé##!"]
LIKE_A_MESSAGE = ["W w w w", "w, w, w, w"]
PLACES_FOR_NO_MESSAGE = [
    "DB_PASSWORD={}",
    "| user | password |\n|---|---|\n| admin | {} |",
    "tool --password '{}' --verbose",
    "- name: DB_PASSWORD\n  value: {}",
]
PLACES_FOR_PHRASES = [
    *PLACES_FOR_NO_MESSAGE,
    "password: {}",
    'password = "{}"',
    '{{"password": "{}"}}',
    'the password is "{}"',
]


def made_up(shape, rng):
    nouns = iter(rng.sample(NOUNS, 4))
    makers = {
        "w": lambda: next(nouns),
        "W": lambda: next(nouns).title(),
        "L": lambda: next(nouns).title().translate(str.maketrans("aeio", "4310")),
        "#": lambda: str(rng.randrange(1, 10)),
    }
    return re.sub("[wWL#]", lambda field: makers[field[0]](), shape)


def missed(shape, places):
    rng = random.Random(shape)
    texts = {place.format(made_up(shape, rng)): place.format("•") for place in places for _ in range(4)}
    return [text for text, expected in texts.items() if dotted(redact(text)) != expected]


@pytest.mark.parametrize("shape", PASSWORDS)
def test_a_password_is_masked_whole(shape):
    assert missed(shape, PLACES) == []


@pytest.mark.parametrize("shape", PHRASES)
def test_a_passphrase_is_masked_whole(shape):
    assert missed(shape, PLACES_FOR_PHRASES) == []


@pytest.mark.parametrize("shape", LIKE_A_MESSAGE)
def test_words_that_could_be_a_message_are_masked_where_none_can_stand(shape):
    assert missed(shape, PLACES_FOR_NO_MESSAGE) == []


def test_everyday_words_in_small_letters_make_a_passphrase_too():
    assert dotted(redact("The password is purple-window-table-monkey")) == "The password is •"


def test_a_password_does_not_pass_for_part_of_the_sentence_after_it():
    password = made_up("WW###", random.Random(1))
    assert password not in redact(f"执行 mysql -uroot -p{password}，然后导入数据。")
