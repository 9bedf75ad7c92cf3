"""Written text to the words that were spoken, and a pronunciation for words no dictionary has."""

import re
import unicodedata
from collections.abc import Callable

Lookup = Callable[[str], str | None]

_NOT_SPOKEN = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}")
_TOKEN = re.compile(r"[$£€]?\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th|%)?|[^\W\d_]+(?:'[^\W\d_]+)*|&")
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_MOST_DIGITS = 12
_SHORTEST_PIECE = 4
_SPELLINGS = """
    a AE; b B; c K; d D; e EH; f F; g G; h HH; i IH; j JH; k K; l L; m M; n N; o AA; p P; q K; r R;
    s S; t T; u AH; v V; w W; x K S; y IY; z Z; ai EY; ay EY; au AO; aw AO; ea IY; ee IY; ei EY;
    ey IY; ew UW; ie IY; oa OW; oi OY; oy OY; oo UW; ou AW; ow OW; ar AA R; er ER; ir ER; or AO R;
    ur ER; ch CH; ck K; ng NG; ph F; qu K W; sh SH; th TH; wh W; ce S EH; ci S IH; igh AY;
    bb B; dd D; ff F; gg G; ll L; mm M; nn N; pp P; rr R; ss S; tt T; zz Z; tion SH AH N;
    ^kn N; ^wr R; ^y Y; e$; a$ AH; o$ OW; i$ IY; s$ Z; 's$ Z; es$ Z; ed$ D; le$ AH L; ly$ L IY;
    ous$ AH S; ce$ S; ge$ JH; ness$ N AH S; '; ^; $
"""
_RULES = {rule.split()[0]: rule.split()[1:] for rule in _SPELLINGS.split(";")}


def _number(token: str, language: str) -> str:
    from num2words import num2words

    digits = re.sub(r"[^\d.]", "", token)
    if len(digits) > _MOST_DIGITS or re.match(r"0\d", digits):
        return " ".join(num2words(int(digit), lang=language) for digit in digits if digit != ".")
    is_year = re.fullmatch(r"1[1-9]\d\d|20\d\d", token)
    form = (
        "year"
        if is_year
        else "ordinal"
        if token[-1].isalpha() and "." not in digits
        else "cardinal"
    )
    spoken = num2words(float(digits) if "." in digits else int(digits), lang=language, to=form)
    return f"{spoken} {_CURRENCIES.get(token[0], '')} {'percent' if token.endswith('%') else ''}"


def spoken_words(text: str, language: str = "en") -> list[str]:
    """Lower-case words without punctuation or [noise] marks, with numerals spelt out."""
    text = _NOT_SPOKEN.sub(" ", unicodedata.normalize("NFC", text).lower().replace("\u2019", "'"))
    words = []
    for token in _TOKEN.findall(text):
        is_number = any(character.isdigit() for character in token)
        words += (
            _TOKEN.findall(_number(token, language)) if is_number else [token.replace("&", "and")]
        )
    return words


def guess_phones(word: str, lookup: Lookup, english: bool = True) -> str | None:
    """The fewest pieces that spell the word: dictionary words, and English spelling rules."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    if known := lookup(plain):
        return known
    text = f"^{plain if english else word}$"
    best: dict[int, list[list[str]]] = {0: []}
    for end in range(1, len(text) + 1):
        for start in filter(best.__contains__, range(max(end - 30, 0), end)):
            piece = text[start:end]
            phones = _RULES.get(piece) if english or piece in "^$" else None
            if (len(piece) >= _SHORTEST_PIECE or not english) and (
                entry := lookup(piece.strip("^$"))
            ):
                phones = entry.split()
            if phones is not None and (end not in best or len(best[start]) + 1 < len(best[end])):
                best[end] = [*best[start], phones]
    return " ".join(phone for piece in best.get(len(text), []) for phone in piece) or None
