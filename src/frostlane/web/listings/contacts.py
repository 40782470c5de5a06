"""Finding contact details in free text, so that they reach nobody before a deal."""

import re

_DIGIT = r"[\d〇零一二三四五六七八九幺壹贰叁肆伍陆柒捌玖①-⑨⓪⁰¹²³⁴-⁹]"
_GAP = r"[\s\-‐-―－.．·•_*+/\\()（）\[\],，、~～\u200b-\u200f\u2060\ufeff]"

# Dates, times and figures with a unit also run to many digits, and are what a note is for.
_INNOCENT = (
    r"20\d\d[-/.][01]?\d[-/.][0-3]?\d(?!\d)"
    r"|[0-2]?\d[:：][0-5]\d(?!\d)"
    r"|\d{1,3}(?:,\d{3})?(?:\.\d{1,2})?(?:\s?[-~～*×/]\s?\d{1,3}(?:\.\d{1,2})?){0,2}\s?(?:吨|方|托|板|米|度|元|℃|°|kg|t\b|m\b)"
)
_CONTACT = (
    r"[a-z0-9._%+-]{1,64}\s?(?:[@＠]|\(at\)|\[at\])\s?[a-z0-9-]+(?:[.．][a-z0-9-]+)*"
    r"|(?:https?://|www\.)[!-~]+"
    r"|(?:微信|薇信|威信|微|v信|加v|扣扣|(?<![a-z])(?:wechat|weixin|vx|wx|qq|whatsapp|telegram))"
    r"\s?(?:号|id)?\s?[:：=]?\s?[a-z0-9@][a-z0-9_-]{4,}"
    rf"|\+?{_DIGIT}(?:{_GAP}{{0,3}}{_DIGIT}){{6,}}"
)
_SCAN = re.compile(rf"(?P<innocent>(?<!\d)(?:{_INNOCENT}))|{_CONTACT}", re.IGNORECASE)


def mask(text: str) -> str:
    """The text with phone numbers, e-mail addresses, messenger ids and links replaced by dots."""
    return _SCAN.sub(lambda found: found["innocent"] or "•••", text)


def has_contact(text: str) -> bool:
    return mask(text) != text
