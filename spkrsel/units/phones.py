"""The English phone set, and the spellings that aligners give to phones, words and silence."""

import re
from collections.abc import Sequence

from spkrsel.formats.ctm import SILENCE

_MEMBERS = {
    "vowel": "AA AE AH AO AW AX AXR AY EH ER EY IH IX IY OW OY PUH UH UW",
    "nasal": "M N NG EM EN",
    "stop": "B D DX G K P T",
    "fricative": "CH DH F HH JH S SH TH V Z ZH",
    "approximant": "EL L R W Y",
}
_CLASSES = {phone: name for name, phones in _MEMBERS.items() for phone in phones.split()}
CLASS_NAMES = (*_MEMBERS, "other")

_POSITION = re.compile(r"(?<=.)_[BIES]$", re.IGNORECASE)
_MARKED_NOISE = re.compile(r"<.*>|\[.*\]|\+.*\+|\{.*\}|!(SIL|NULL|ENTER|EXIT|SENT_\w+)|", re.I)
_PAUSE_PHONES = {"SIL", "SP", "SPN", "NSN", "PAU", "EPI", "H#"}


def phone_class(unit: str) -> str:
    return _CLASSES.get(unit, "other")


def is_english(tokens: Sequence[str]) -> bool:
    """Whether these are ARPAbet phones. Elsewhere case can matter, and a digit is a tone."""
    plain = {_POSITION.sub("", token).upper() for token in tokens} - _PAUSE_PHONES
    plain = {token.rstrip("012") for token in plain if not _MARKED_NOISE.fullmatch(token)}
    return len(plain & _CLASSES.keys()) >= 0.8 * len(plain)


def normalise_phones(tokens: Sequence[str]) -> list[str]:
    """Each token without word position and stress, and SIL for all that is not speech."""
    english = is_english(tokens)

    def normalise(token: str) -> str:
        phone = _POSITION.sub("", token)
        if phone.upper() in _PAUSE_PHONES or _MARKED_NOISE.fullmatch(phone):
            return SILENCE
        if not english:
            return phone
        return "AX" if phone.upper() == "AH0" else phone.upper().rstrip("012")

    return [normalise(token) for token in tokens]


def normalise_words(tokens: Sequence[str]) -> list[str]:
    """Each token in upper case without its pronunciation number, and SIL for non-speech."""
    words = (
        re.sub(r"(?<=.)\(\d+\)$", "", token).upper().replace("\u2019", "'") for token in tokens
    )
    return [
        SILENCE if word in ("SP", "SPN") or _MARKED_NOISE.fullmatch(word) else word
        for word in words
    ]
