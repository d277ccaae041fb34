"""A note's sentences as a procedure says them: without links, asides and the first person, and as short titles.

Only English is reworded, and only by dropping words or changing a verb's form. Other languages keep their sentences.
"""

import re

from amem.evidence.words import has_cjk, terms
from amem.skills.compose import cues
from amem.skills.compose.imperatives import base_verb, is_imperative
from vault_schema.markdown import plain_text
from vault_schema.text import squeeze

MAX_SENTENCE_WORDS = 55
COLONS = (":", "：")
_TITLE_WORDS = 9
_TITLE_CJK_CHARS = 36
_CODE_SPAN = re.compile(r"(`[^`\n]++`)")
_WEB_LINK = re.compile(r"(?<!!)\[([^\[\]]{1,200}+)\]\((https?://[^\s()]{1,300}+)\)")
_SENDS_THERE = re.compile(r"\b(?:download|visit|go to|open|sign up|log in|head|navigate)\b|下载|打开|访问", re.I)
_HTML = re.compile(r"</?(?:a|b|i|u|p|em|br|div|img|kbd|sub|sup|span|mark|code|font|small|strong|script)\b[^<>]{0,300}>")
_NOISE = re.compile(
    r"^:[a-z_]{3,20}: |\[\^[^\[\]]{1,40}\]|\s\^[\w-]+$|[\U0001f300-\U0001faff\u2705\u26a0\ufe0f]"
    r"|(?<!\S)#[^\W\d][\w/-]*+$"
)
_ANGLED = re.compile(r"<(https?://[^<>\s]++)>|(<[\w -]{1,40}>)")
_LABEL = re.compile(r"^(?:\[![\w-]+\][+-]? *|(?:pro ?)?(?:tips?|hint|提示)\s?[:：]\s*)", re.I)
_OPENER = re.compile(
    r"^(?:(?:so|now(?! that)|then|next step [-–—]|next(?! to| step)|sure enough|first(?:ly)?(?= ?,| I| you| we"
    r"| \w+ (?:the|a|your))|finally|lastly|and|but|ok(?:ay)?"
    r"|basically|of course|after that|afterwards|it turns out(?: that)?|this means(?: that)?|for (?:instance|example)"
    r"|just"
    r"|simply|instead(?! of)|however|unfortunately|fortunately|luckily|thankfully)(?:,|\.\.\.)? +"
    r"|(?:首先|然后|接着|接下来|最后)[，,]?|(?:d['’]abord|ensuite|puis|enfin),? +)+",
    re.I,
)
_ADVERBS = r"(?:(?:then|also|first|now|just|still|usually|always|\w+ly) )*"
_MODAL = re.compile(
    rf"(^|, )(?:then )?(?:I|[Ww]e|[Yy]ou)(?:['’](?:ll|re|m)| will| would| are| am)? {_ADVERBS}"
    r"(?:going to (?:want|need) to|going to|need(?:ed)? to|ha(?:d|ve) to|want to|decided to|can|should|must) "
    rf"{_ADVERBS}([a-z-]+)\b"
)
_NARRATED = re.compile(
    rf"(^|, )(?:then )?(?:I|[Ww]e)(?:['’](?:m|ve|ll|re)| am| will| ended up| started by| began by)? "
    rf"{_ADVERBS}([a-z-]+)\b"
)
_STEP_IS = r"(?:(?:The )?(?:[Ff]irst|[Nn]ext|[Ll]ast|[Ff]inal) step|All that (?:is|was) left) (?:is|was) to"
_IS_EASY = r"[Ii]t(?:['’]s| is) (?:really |very )?(?:easy|simple) to(?! (?:forget|miss|lose|break|get|make|run)\b)"
_OTHER_SUBJECT = re.compile(rf"^(?:[Ll]et['’]s|[Yy]ou|{_STEP_IS}|{_IS_EASY}) {_ADVERBS}([a-z-]+)\b")
_NO_SUBJECT = re.compile(
    r"^([A-Za-z]+ed|[Rr]an)(?= (?:the|this|these|it|a|an|that|`)| (?!by|with|in|on|from)[^,]{1,40}:$)"
)
_AND_VERB = re.compile(r"\b(and(?: then)?|then) ([a-z]+ed|ran|told)\b(?= (?:the|this|it|a|an|them|`))")
_PREAMBLE = re.compile(
    r"^(?:There (?:was|is)|One|The (?:last|final|next)) [^:`]{5,60}: (?=(?:I|you|we) )|^Here['’]s [^`]{5,60}? [-–—]+ "
)
_PAST_VERB = re.compile(r"(^\w+ |, (?:and |then )?| and )([a-z]+)\b(?= (?:the|it|a|an|them|`))")
_IRREGULAR = {"ran": "run", "made": "make", "wrote": "write", "built": "build", "chose": "choose", "kept": "keep"}
_IRREGULAR |= {"told": "tell"}
# "I found", "I tried" and "I got" report what happened; they tell nobody what to do.
_REPORTING = frozenset({"try", "decide", "figure", "look", "find", "get", "think", "report", "ask", "follow", "fix"})
_FIRST_PERSON = re.compile(r"\bI(?![/.)\w-])|\b(?:me|myself|mine)\b|\b[Ww]e(?:['’]ve| were| had| \w+ed)\b")
_MY = re.compile(r"(?<![\w/-])[Mm]y(?= )")
_ASIDE = re.compile(
    r" ?\([^()]{0,200}?\b(?:I|me|my)\b[^()]{0,200}+\)| (?:that|which) work(?:s|ed) (?:well )?for me|(?<=works) for me"
    r"|(?<=[a-z]) I wanted(?=[.:]$)"
    r"|(?: [-–—]+ |,? (?:but|because|since|as|which|so) )I\b.*?(?=[.:!]?$)"
)
_TAIL = re.compile(
    r",?(?<!look)(?<!looks)(?<!something) (?:like (?:so|this)|as follows|(?:with|using|by running|by typing) (?:this"
    r"|these|the following)(?: commands?)?"
    r"|using|with|by running)(?=[:.]?$)"
)
_FILLER = frozenset(
    terms(
        "run ran following command commands like use used using example looks look here file type enter execute code "
        "snippet something need needed thing way try one fix work worked minimal simple full final version contents "
        "例子 示例 如下 命令 执行 运行 以下 代码 exemple 예시"
    )
)
_PRESENTS = re.compile(r"^Here(?:['’]s| is| are)\b[^-–—]*$|^[^,]{0,60} looks? (?:something )?like(?: this)?[:.]$")
_PURPOSE = re.compile(
    r"^(?:(?:In order )?[Tt]o|If you (?:ever |just )?(?:want|need) to|If you['’]d like to) (?P<aim>[a-z][^,]*)"
)
_WHAT_IT_DOES = re.compile(r"^This (?:command|script) will ([a-z].*)")
_VAGUE = re.compile(r"\w+ (?:these|those|the following)(?: \w+)?|\w+ that (?:it|they|this|these)(?: \w+){1,2}")
_SHOWN = re.compile(r"Here(?:['’]s| is) (?:an?|the|your) ((?:[\w-]+ ){0,3}?(?:script|query|function|config\w*))\b")
_CLAUSE_END = re.compile(r"`[^`]*+`|(?P<end>[,;:!] | ?\(| [-–—]+ |[.:!]$)")
_WEAK_JOINT = re.compile(
    r"`[^`]*+`|(?P<end> (?:by|using|so|because|which|that|and|but|until|when|if|before|after|while|containing|with|for"
    r"|in|on|from|to|as|via)\b)"
)
_PRONOUN_ONLY = re.compile(
    r"\S+(?: \w{2,3})? (?:it|this|that|these|those|them|so|forward|sure|started|one|for|to|with|in|on)(?: \w{2,3})?$"
)
_LEADS_IN = re.compile(r"[后後时時前]$|^(?:运行|执行) ?`[^`]+`$|^(?:并|则|再|这样)|^保存并?退出$")
_SMALL_WORDS = frozenset("a an the and or of to in on for with from by at is it if into without when".split())


def readable(markdown: str) -> str:
    """One line of plain text. Code spans stay, and so does the address of a page that the reader is sent to."""
    text = squeeze(markdown)
    if "](http" in text and _SENDS_THERE.search(_WEB_LINK.sub("", text)):
        text = _WEB_LINK.sub(lambda link: link[2] if "://" in link[1] else f"{link[1]} ({link[2]})", text)
    parts = _CODE_SPAN.split(plain_text(text))
    for position in range(0, len(parts), 2):
        part = _NOISE.sub("", _HTML.sub("", parts[position])).replace("**", "")
        part = _ANGLED.sub(lambda found: found[1] or f"`{found[2]}`", part)
        parts[position] = re.sub(r"\\([_*.#()\[\]-])", r"\1", part)
    return _LABEL.sub("", squeeze("".join(parts)))


def impersonal(sentence: str, *, as_order: bool = False) -> str:
    """The sentence for any reader; empty if it is about its author. `as_order` also turns "you can run" into "run"."""
    text = _reworded(sentence, as_order)
    parts = _CODE_SPAN.split(text)
    if _is_personal(text):
        return ""
    if any(_MY.search(part) for part in parts[::2]) and not (is_imperative(text) or _PRESENTS.match(text)):
        return ""
    parts[::2] = [_MY.sub("your", part) for part in parts[::2]]
    text = "".join(parts)
    # A sentence that its author began in lower case may begin with a program's name.
    is_as_written = sentence.startswith(text[:12]) and not base_verb(text.partition(" ")[0])
    return text if is_as_written else capitalised(text)


def gist_of(sentence: str) -> str:
    """A title from the start of a sentence whose rest may be about its author."""
    title = title_from_sentence(re.sub(r"\bmy\b", "your", _reworded(sentence, as_order=True)))
    while _is_personal(title):
        title = title[: max([0, *(found.start() for found in _WEAK_JOINT.finditer(title) if found["end"])])]
    return title if " " in title or has_cjk(title) else ""


def _is_personal(text: str) -> bool:
    return any(_FIRST_PERSON.search(part) or cues.CHATTER.search(part) for part in _CODE_SPAN.split(text)[::2])


def _reworded(sentence: str, as_order: bool) -> str:
    sentence = re.sub(r"^(To [^,]{5,120}?) (?=I (?:had|need|needed) to )", r"\1, ", sentence)
    text = _ASIDE.sub("", _OPENER.sub("", _PREAMBLE.sub("", cues.STEP_NUMBER.sub("", sentence))))
    if (past := re.match(r"(?:This|That|It) ([a-z]+)\b", text)) and _third_person(past[1]) != past[1]:
        text = _PAST_VERB.sub(lambda found: found[1] + _third_person(found[2]), text)
    if as_order or re.search(r"\b(?:I|[Ww]e)\b", text):
        text = _MODAL.sub(_verb_alone, text, count=1)
    if as_order:
        text = _NARRATED.sub(_verb_alone, text, count=1)
        text = _OTHER_SUBJECT.sub(_verb_alone, text)
        text = _NO_SUBJECT.sub(_verb_alone, re.sub(r"^Here['’]s how to ", "To ", text))
        if not sentence.endswith(text):
            text = _AND_VERB.sub(lambda found: f"{found[1]} {_present(found[2]) or found[2]}", text)
        text = _TAIL.sub("", text)
    return text


def _third_person(word: str) -> str:
    verb = _present(word) if word.endswith("ed") or word in _IRREGULAR else ""
    if not verb:
        return word
    return re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh", "ch", "x")) else "s")


def _verb_alone(found: re.Match[str]) -> str:
    word = found[found.lastindex or 0]
    verb = _present(word.lower())
    if not verb or (verb in _REPORTING and found.re in (_NARRATED, _NO_SUBJECT)):
        return found[0]
    return (found[1] if found.lastindex == 2 else "") + verb


def _present(word: str) -> str:
    forms = (word[:-2], word[:-1], word[:-3], word[:-3] + "y") if word.endswith("ed") else ()
    return base_verb(word) or _IRREGULAR.get(word) or next(filter(None, map(base_verb, forms)), "")


def capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if re.sub("[,'’]", "", first).isalpha() and first.islower() else text


def is_usable(sentence: str) -> bool:
    """Not page furniture, a pointer to further reading, or too long to be one thought."""
    if not re.search(r"\w", sentence) or cues.FURNITURE.search(sentence) or cues.POINTER.search(sentence):
        return False
    return sentence.count(" ") < MAX_SENTENCE_WORDS and len(sentence) < (200 if has_cjk(sentence) else 500)


def is_filler(sentence: str, title: str = "") -> bool:
    """True for "Run this:" and "Here's the file:", which say nothing that the code does not."""
    if _PRESENTS.match(sentence) or re.fullmatch(r"`[^`]+`\W*", sentence):
        return True
    said = set(terms(f"{title} create write save put add make")) if "`" in title else set(terms(title))
    return (_FILLER | said).issuperset(
        terms(re.sub("(?:执行|运行|使用|输入)?(?:以下|如下|下面的?)(?:命令|代码)?", "", sentence))
    )


def without_title(sentence: str, title: str) -> str:
    """Under the heading "Restore it", "To restore it, run x" is "Run x"."""
    if title and sentence.lower().startswith(f"{title.lower()}, ") and title.startswith("on "):
        return capitalised(sentence[len(title) + 2 :])
    if title and (reason := re.match(rf"{re.escape(title)},? (?:since|because) (.*)", sentence)):
        return closed(capitalised(reason[1]), ".")
    if title and (means := re.match(rf"{re.escape(title)}(?:, using|,? by (running|using)) (.*)", sentence)):
        return f"{'Run' if means[1] == 'running' else 'Use'} {means[2]}"
    purpose = _PURPOSE.match(sentence)
    if purpose and title and set(terms(purpose["aim"])) <= set(terms(title)) and sentence[purpose.end() :][:2] == ", ":
        return capitalised(sentence[purpose.end() + 2 :])
    return sentence


def joined(sentences: list[str]) -> str:
    return re.sub(r"(?<=[。：！？]) ", "", " ".join(sentences))


def closed(sentence: str, mark: str) -> str:
    """The sentence ending in a full stop or colon of its own script."""
    if sentence.endswith(("?", "？")) or (mark == ":" and sentence.endswith(" :")):
        return sentence
    text = sentence.rstrip(" .:!。：！,，;；-–—")
    if mark == "." and text.endswith(".`"):
        return text
    is_chinese = re.search(r"[\u3040-\u9fff]", text) is not None
    return text + ({".": "。", ":": "："}[mark] if is_chinese else mark)


def title_from_sentence(sentence: str) -> str:
    """What the sentence says to do, in a few words; empty if it gives no order."""
    if has_cjk(sentence):
        parts = (clause.strip() for clause in re.split(r"[，。：；（]|[.:]$", sentence)[:2])
        short = (text for text in parts if len(text) <= _TITLE_CJK_CHARS and not _LEADS_IN.search(text))
        return next((text for text in short if is_imperative(text) and not is_filler(text)), "")
    purpose = _PURPOSE.match(sentence)
    clauses = [purpose["aim"]] if purpose else []
    clauses += _WHAT_IT_DOES.findall(sentence)
    later_aim = re.search(r"(?<!need)(?<!want) to ([a-z].*)", sentence)
    main = sentence.partition(", ")[2] if purpose or not _starts_with_order(sentence) else sentence
    if later_aim and re.match(r"(?i)(?:use|run|execute|type)\b", main):
        clauses.append(later_aim[1])
    for clause in (*clauses, main):
        title = _shortened(clause)
        if _starts_with_order(title) and not is_filler(title) and not _PRONOUN_ONLY.match(title):
            return capitalised(title) if " " in title else ""
    return ""


def is_vague(title: str) -> bool:
    """True for "Use these settings", which means nothing away from what it points at."""
    return _VAGUE.fullmatch(title) is not None


def shown_title(sentence: str) -> str:
    """For "Here's a shell script that...", "Use the shell script"."""
    return f"Use the {shown[1]}" if (shown := _SHOWN.match(sentence)) else ""


def advice_title(sentence: str) -> str:
    """For "you may also consider adding it to the list", "Add it to the list"."""
    advice = re.search(r"\b[Yy]ou (?:may|might|should|can)(?: also| want to| consider| then| now)* (\w.*)", sentence)
    return title_from_sentence(as_title(advice[1])) if advice else ""


def _starts_with_order(text: str) -> bool:
    return not re.match(r"(?i)(?:you|we|if|when|to|once|after|with|in|on|for)\b", text) and is_imperative(
        text.partition(", ")[0]
    )


def _shortened(clause: str) -> str:
    end = next((found.start() for found in _CLAUSE_END.finditer(clause) if found["end"]), len(clause))
    text = re.sub(r" (?:by running|like this|containing the following|the following$)\b.*", "", clause[:end])
    text = re.sub(r" (?:to|in|with|from|on) (?:that|this|it)$|(?<=the) following", "", text)
    if "://" in text or re.match(r"(?i)(?:use|run) (?:the|this) command", text):
        return ""
    if text.count(" ") < _TITLE_WORDS:
        return text
    joints = [found.start() for found in _WEAK_JOINT.finditer(text) if found["end"]]
    fitting = [at for at in joints if 2 <= text.count(" ", 0, at) < _TITLE_WORDS]
    relative = [at for at in fitting if text.startswith((" that", " which", " by", " so", " because"), at)]
    return text[: (relative or fitting[-1:])[0]] if fitting else ""


def as_title(heading: str, usual_case: str = "") -> str:
    """A heading as an order in sentence case. `usual_case` is text that shows which words are names."""
    text = cues.STEP_NUMBER.sub("", readable(heading)).strip(" :：.。")
    is_story = text.lower().startswith("how i ")
    text = re.sub(r"(?i)^(?:TIL:? |how (?:to|I|do I) )| [|–—·] [^|]{1,40}$", "", text)
    words = text.split(" ")
    long_words = [word for word in words if word.isalpha() and word.lower() not in _SMALL_WORDS]
    if len(words) > 2 and long_words and all(not word.islower() for word in long_words):
        words[1:] = [word if _is_name(word, usual_case) else word.lower() for word in words[1:]]
    for position, word in enumerate(words):
        # The second verb may be two words: "and force pushing".
        is_compound = (
            position > 2 and words[position - 2] == "and" and words[position - 1] in ("force", "cross", "hard")
        )
        if position == 0 or ((words[position - 1] == "and" or is_compound) and base_verb(words[0].lower())):
            words[position] = (_present if is_story else base_verb)(word.lower()) or word
    text = _MY.sub("your", " ".join(words)) if base_verb(words[0]) else " ".join(words)
    return capitalised(text) if base_verb(words[0]) or cues.STEP_NUMBER.match(heading) else text


def _is_name(word: str, usual_case: str) -> bool:
    if not word.isalpha() or not word.istitle():
        return True
    if word.lower() in _SMALL_WORDS:
        return False
    return len(re.findall(rf"[a-z,] {re.escape(word)}\b", usual_case)) > usual_case.count(f" {word.lower()} ")
