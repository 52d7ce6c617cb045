"""Brings a sentence to a plain form: contractions are spelled out, and courtesies and hesitations go. Text is words joined by spaces."""

import re
from collections.abc import Callable

from scene_reasoning.query.parse.templates import slots
from scene_reasoning.scene.vocabulary import load_vocabulary

_ENDINGS = {"ve": "have", "re": "are", "d": "would", "ll": "will"}
_SHORTHAND = {"r": "are", "u": "you", "ur": "your", "wanna": "want to", "gimme": "give me"}
_RANKS = {"top": "highest", "bottom": "lowest", "back": "farthest", "front": "nearest"}
_CONTRACTED = r"(?<![^ ])(wh\w+|how|it|there|that|here|(?:any|some|every)(?:thing|one|body)) 's"
_ASKING = r"(?:is|are|was|were|do|does|did|has|have|can|could|where|what|which|how|when|any|find|get|bring|fetch)"
_COURTESIES = ("{rest} <mark>", "(<mark> | <opening> | <motive> <mark>) {rest}", "{rest} <closing>")


def _ranked(found: re.Match[str]) -> str:
    """Makes "the farthest box" of "the box at the back"."""
    article, noun = found["article"], found["noun"] or ""
    if re.search(r"\b(is|are|on|in|it|with|has|have)\b", noun):
        return found[0]
    return f"{article or 'is the'} {_RANKS[found['end'] or 'top']} {noun}"


_Rewrites = tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...]
_SPELLINGS: _Rewrites = (
    (r"\b(where|what|that|there|who|how)s\b", r"\1 's"),
    (rf"{_CONTRACTED} (?=(?:\w+ ){{0,3}}(?:been|got|become)\b|gone|changed|happened|moved|\w*appeared)", r"\1 has "),
    (_CONTRACTED, r"\1 is"),
    (r"\b(?:can'?t|can not)\b", "cannot"),
    (r"\b(is|are|was|were|has|have|had|do|does|did|could|would|should)n'?t\b", r"\1 not"),
    (r"\bi'?m\b", "i am"),
    (r"(\w)'(ve|re|d|ll)\b", lambda found: f"{found[1]} {_ENDINGS[found[2]]}"),
    (rf"(?<![^ ])({'|'.join(_SHORTHAND)})(?![^ ])", lambda found: _SHORTHAND[found[1]]),
    (r"\b([ap]) \. m\b(?: \.)?", r"\1m"),
    (r"(?:, )?(?<![^ ])(?:u+m+|u+h+|er+m?|hm+|please|pls|plz|kindly|actually|really|honestly|on earth|the hell)(?![^ ])(?: ,)?", ""),
    (r"(?<!\bthe)(?<!\ba)(?<!\bany)(?<!\btoy) robot(?=(?: [?.!])*$)", ""),
    (r"\b(the|a|is|where|what|my)(?: \1)+\b", r"\1"),
)
_REWORDINGS: _Rewrites = (
    # A motive says why somebody asks, and leaves the question as it is.
    (rf"^(?:i|we) (?:need|want|have|would like) to (?!know|find)(?:\w+ ){{1,5}}[.,;!-] (?={_ASKING}\b)(?!.*\b(?:it|use|them)\b)", ""),
    # "Isn't it there?" and "It isn't there, is it?" are answered as "Is it there?" is.
    (r"^(is|are|was|were|do|does|did|has|have) not\b", r"\1"),
    (r"^(.+?) (is|are|was|were|has|have) not (.+?)(?: ,)? \2 (?:it|they|there)$", r"\2 \1 \3"),
    (r"^((?:how many|what number of) .+) can be (?:seen|found)$", r"\1 are there"),
    (r"\bpushed (?:up )?against\b", "against"),
    (r"^((?:is|was|has|did)(?: there)?) no(thing|body)\b", r"\1 any\2"),
    (r"(?: ,)? or (?:did|has) (?:some|any)(?:one|body) (?:take|taken|move|moved) (?:it|them)$", ""),
    (r"^(?:go (?:and )?)(?=see|check)", ""),
    (r"^(?:go (?:and )?)?(?:have a look|look|check) (on|in|under|behind) (?=the)", r"what is \1 "),
    (r"\bsince you (?:started|began)$", "since the start"),
    (r"\bor is there (?:some|any)thing (?:in|on) it$", "or occupied"),
    (r"\bany more\b(?= \w)(?!.* than\b)", "any"),
    (r"\ball (?:(morning|afternoon|evening|night)|day)(?: long)?$", lambda found: f"since this {found[1]}" if found[1] else "since today"),
    (r"^which (\w+) (?=(?:is|was) \w+(?: \w+){0,4} [,:] .* or )", lambda found: "which " if found[1] in load_vocabulary() else found[0]),
    (r"^((?:is|are) the [\w -]+?) from (?:before|earlier|last time) (?=still\b)", r"\1 "),
    (r"\bthe other (?:two|three|four)$", "the other ones"),
    (r"^were(?= (?:is|are|was|did|has)\b)", "where"),
    # Places in a row or a pile, and distances from the camera, in words that the tagger knows.
    (r"\b((?:nearest|closest|nearer|closer)(?: to)?|(?:f[au]rthe(?:st|r)|far|away) from) the camera\b", r"\1 you"),
    (r"\bf[au]rther (back|forward) than\b", lambda found: "behind" if found[1] == "back" else "in front of"),
    (
        r"\b(?:(?P<article>the|my) (?P<noun>(?:[\w-]+ ){1,3}?)|is )(?:(?:at|on|in) the (?:very )?(?P<end>top|bottom|back|front)|on top)"
        r"(?: of the (?:pile|stack))?(?= [,:-]| is| moved| since|$)",
        _ranked,
    ),
)


def _rewritten(text: str, rewrites: _Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = " ".join(re.sub(pattern, replacement, text).split())
    return text


def spelled_out(text: str) -> str:
    """Without contractions and hesitations."""
    return _rewritten(text, _SPELLINGS)


def _without_courtesies(text: str) -> str:
    motive = slots("<motive> [so] {rest}", text)
    text = motive["rest"] if motive and re.match(rf"{_ASKING}\b", motive["rest"]) else text
    while found := next(filter(None, (slots(template, text) for template in _COURTESIES)), None):
        text = found["rest"]
    return text


def plain(text: str) -> str:
    return _rewritten(_without_courtesies(spelled_out(text)), _REWORDINGS)
