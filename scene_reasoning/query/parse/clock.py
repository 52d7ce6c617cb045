"""Finds the words of a question that name a time by the clock or the calendar. scene/times.py says what they mean."""

import re

from scene_reasoning.query.program import Time
from scene_reasoning.scene.english import NUMBERS
from scene_reasoning.scene.times import UNIT

_WORD = "|".join(sorted(NUMBERS, key=len, reverse=True))
_NUMBER = rf"(?:\d+(?:\.\d+)?|(?:{_WORD})(?:[ -](?:{_WORD}))?)"
_ROUGHLY = r"(?:(?:about|around|roughly) )?"
_AMOUNT = rf"{_ROUGHLY}(?:half an?|(?:a |three )?quarters? of an|(?:a )?couple(?: of)?|(?:a )?few|an?|{_NUMBER}(?: and a half)?|half)"
_SPAN = rf"{_AMOUNT}[ -]{UNIT}(?: and a half| (?:and )?{_NUMBER} {UNIT})?"
_CLOCK = (
    rf"(?:(?:half(?: past)?|(?:a )?quarter (?:past|to)|{_NUMBER}(?: minutes)? past|(?:five|ten|twenty) to) {_NUMBER}(?: [ap]m)?"
    rf"|\d+:\d+(?: [ap]m)?|{_NUMBER}(?: {_NUMBER})? ?(?:[ap]m|o'?clock)|noon|midday|midnight|(?:lunch|dinner|breakfast|tea) ?time)"
)
_MONTHS = "january february march april may june july august september october november december sept"
_MONTH = f"(?:{'|'.join(f'{month}|{month[:3]}' for month in _MONTHS.split())})"
_DATE = r"(?:the )?\d\d?(?:st|nd|rd|th)?"
_PART = r"(?:morning|afternoon|evening|night)"
_DAY = (
    rf"(?:(?:(?:the )?day before yesterday|yesterday|(?:earlier )?today|(?:on |last )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    rf"|(?:on )?(?:{_DATE} (?:of )?{_MONTH}|{_MONTH} {_DATE})(?: \d{{4}})?"
    rf"|(?:on )?\d{{4}}-\d\d-\d\d|on the \d\d?(?:st|nd|rd|th)(?! \w))(?: (?:in the )?{_PART})?"
    rf"|tonight|overnight|(?:this|last) (?:{_PART}|week|month|year)|(?:in|during|of|over) the {_PART}(?! shift))"
)
_HOUR = rf"(?:(?:{_NUMBER}(?: {_NUMBER})?|lunch|dinner|breakfast)(?=$| [,.?]| {_DAY}| (?:and|to|until|wh\w+|was|were|did|how|has)\b))"
_POINT = rf"(?:{_SPAN} (?:ago|back|earlier)|(?:{_DAY} )?(?:(?:at )?{_ROUGHLY}{_CLOCK}|(?:at|around) {_ROUGHLY}{_HOUR})(?: {_DAY})?|{_DAY})"
_END = rf"(?:{_POINT}|{_ROUGHLY}{_HOUR}(?: {_DAY})?)"
_PHRASE = re.compile(
    rf"(?<![^ ])(?<!my )(?<!your )(?:(?:{_DAY} )?(?:between {_END} and|from {_END} (?:to|until|till)) {_END}"
    rf"|(?:since|after|before|until|till|by) {_END}"
    rf"|(?:(?:in|over|during|within|for|of) )?the (?:last|past) (?:{_SPAN}|{UNIT}(?: and a half)?)"
    rf"|(?:(?:compared (?:to|with)|than|as) )?{_POINT})(?![^ ])"
)


def take_time(text: str) -> tuple[str, Time | None]:
    """The text without its first such phrase, and that phrase as a Time."""
    if not (found := _PHRASE.search(text)):
        return text, None
    return " ".join(f"{text[: found.start()]} {text[found.end() :]}".split()).strip(" ,"), Time("clock", found[0])
