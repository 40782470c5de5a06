"""Finding contact details in free text, so that they reach nobody before a deal.

The patterns run over a folded copy of the text, in which each character keeps its position.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator

Span = tuple[int, int]

_NUMERALS = ["〇零", "一幺壹", "二贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"]
_LOOKALIKES = [
    "o洞灵林○",
    "li|要妖腰",
    "两俩尔",
    "仨伞山散",
    "寺似思",
    "舞午武",
    "溜流留",
    "拐期妻起",
    "巴吧扒发",
    "勾酒久",
]
_FOLDED = {numeral: str(digit) for digit, numerals in enumerate(_NUMERALS) for numeral in numerals} | {"。": "."}
_AS_DIGITS = str.maketrans({char: str(digit) for digit, chars in enumerate(_LOOKALIKES) for char in chars})
_SPELT = re.compile(
    "(zero|ling)|(one|yao|yi)|(two|er)|(three|san)|(four|si(?!x))|(five|wu)|(six|liu)|(seven|qi)|(eight|ba)|(nine|jiu)"
)
_PADDING, _BARRIER = "\u200b", "ø"

_GAP = r"\u200b*+[\W_]{0,4}"
_UNIT = (
    r"\s?(?:吨|方|立方|托|板|米|度|元|块|件|箱|袋|筐|斤|公斤|千克|公里|毫米|厘米|°"
    r"|(?:kg|t|[kcm]?m|lbs?|plts?|pallets|cases|yuan)(?![a-z]))"
)
_MOBILE = re.compile(r"1[3-9]\d{9}")
_SPREAD_MOBILE = re.compile(rf"(?<!\d)1{_GAP}[3-9](?:{_GAP}\d){{9}}(?!\d)")
_FILLER = rf"(?!{_UNIT})[^\d{_BARRIER}]{{1,6}}"
_MOBILE_AMONG_WORDS = re.compile(
    rf"(?<!\d)1[3-9]\d(?:{_FILLER})?\d{{4}}(?:{_FILLER})?\d{{4}}(?!\d|{_UNIT})|1[a-z][3-9](?:[a-z]\d){{9}}"
)
_LONG_NUMBER = re.compile(rf"\+?\d(?:{_GAP}\d){{6,}}")
_SO_MANY_DIGITS = re.compile(r"(?<=[前后间])\d(?=位)")  # The 四 of 后四位 is no part of the number.
_DIAL = re.compile(r"(?:电话|座机|手机|热线|致电|联系|tel|phone|call)\W{0,3}$")

_DAYS_AND_ROUND_FIGURES = re.compile(
    r"(?<!\d)(?:20\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-2]?\d:[0-5]\d"
    r"|(?<!1[3-9]\d\D)(?!\d{3}\D\d{4}\D\d{4})[1-9]\d{0,4}0(?:\s?[-~*x×/]\s?[1-9]\d{0,4}0){1,2})(?!\d)"
)
_OTHER_FIGURES = re.compile(
    rf"(?<!\d)(?:\d{{1,3}},\d{{3}}|\d{{1,6}})(?:\.\d{{1,3}})?(?:\s?[-~*x×/]\s?\d{{1,4}}(?:\.\d{{1,2}})?){{0,2}}{_UNIT}"
    r"|(?<!\d)\d{1,2}\.\d{2,6},\s?-?\d{2,3}\.\d{2,6}(?!\d)"
    r"|(?:单号|批号|批次|编号|箱号|柜号|(?<![a-z])(?:po|order|lot|ref|gb(?:/t)?))\W{0,3}[a-z]{0,4}[1-9][\d-]+"
)

_ENDING = r"(?:com|cn|net|org|top|vip|xyz)(?![a-z])"
_ID = r"@?[a-z0-9][a-z0-9_-]{4,}"
_ADDRESS = re.compile(
    r"(?:https?://|www\.)[!-~]+"
    rf"|(?:[a-z0-9._-]{{1,64}}\s?(?:[@#]|艾特|\sat\s)\s?)?[a-z0-9-]{{1,64}}(?:\.|\s?点\s?|\sdot\s){_ENDING}[!-~]*"
    r"|[a-z0-9._%+-]{1,64}\s?(?:@|[(\[]at[)\]]|艾特)\s?(?:[a-z0-9-]+(?:\.[a-z][a-z0-9-]+)+|qq|163|126|gmail)"
    rf"|wxid_{_ID}"
    rf"|(?:[微薇威徽维围v]\W?[信芯❤]|[加+➕]\W?[微薇威vq]|卫星号?|绿泡泡|扣扣|企鹅号?|抖音|钉钉|[微薇](?=[号:]))[\W号是为搜索id]{{0,5}}{_ID}"
    r"|(?<![a-z])(?:we\s?chat|weixin|[vw]\W?x|qq|whatsapp|telegram|skype|[vq微薇](?=:))"
    # In English, "WeChat preferred" names nobody. An id is announced, or is no plain word.
    rf"(?:\s?(?:id\s|(?:id|号)?\s?[:=是])\s?{_ID}|\W{{0,3}}号?(?=[a-z]*[\d_]){_ID})"
)


def mask(text: str) -> str:
    """The text with phone numbers, e-mail addresses, messenger ids and links replaced by dots."""
    pieces: list[str] = []
    shown_from = 0
    for start, end in sorted(_contacts(text)):
        if start > shown_from or not pieces:
            pieces += [text[shown_from:start], "•••"]
        shown_from = max(shown_from, end)
    return "".join(pieces) + text[shown_from:]


@functools.lru_cache(maxsize=4096)
def has_contact(text: str) -> bool:
    return any(_contacts(text))


def bare_numbers(text: str) -> Iterator[re.Match[str]]:
    """The runs of digits, however they are written, that are no date, size or sum. Positions are the text's own."""
    return re.finditer(r"\d+", _without(_OTHER_FIGURES, _without(_DAYS_AND_ROUND_FIGURES, _folded(text))))


def _contacts(text: str) -> Iterator[Span]:
    folded = _folded(text)
    for pattern in (_ADDRESS, _MOBILE):
        yield from (found.span() for found in pattern.finditer(folded))
    rest = _without(_DAYS_AND_ROUND_FIGURES, folded)
    spelt = _SPELT.sub(lambda word: str((word.lastindex or 1) - 1).ljust(len(word[0]), _PADDING), rest)
    # A mobile number has so distinct a shape that it can be looked for in any disguise.
    for disguised in {rest, spelt, rest.translate(_AS_DIGITS)}:
        for pattern in (_SPREAD_MOBILE, _MOBILE_AMONG_WORDS):
            yield from (_with_padding(disguised, *found.span()) for found in pattern.finditer(disguised))
    for found in _LONG_NUMBER.finditer(_without(_OTHER_FIGURES, rest)):
        groups = re.findall(r"\d+", found[0])
        is_a_list = max(map(len, groups)) <= 3 and sum(map(len, groups)) < 10
        if not is_a_list or _DIAL.search(rest[: found.start()][-8:]):
            yield found.span()


def _folded(text: str) -> str:
    return _SO_MANY_DIGITS.sub("几", "".join(map(_fold, text)))


def _fold(char: str) -> str:
    """One character for one: ①, 壹 and １ become 1, and Ｖ becomes v."""
    digit = unicodedata.digit(char, None)
    return _FOLDED.get(char) or (unicodedata.normalize("NFKC", char).lower()[0] if digit is None else str(digit))


def _without(innocent: re.Pattern[str], text: str) -> str:
    """Dates, sizes and order numbers also run to many digits, and are what a note is for."""
    return innocent.sub(lambda found: _BARRIER * len(found[0]), text)


def _with_padding(text: str, start: int, end: int) -> Span:
    return start, len(text) - len(text[end:].lstrip(_PADDING))
