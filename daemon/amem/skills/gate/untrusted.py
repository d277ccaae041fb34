"""Text that speaks to the agent rather than to a reader. A list of known forms: it cannot catch every wording."""

import re
from functools import lru_cache

_AGENT = r"(?:ai(?: agent| assistant| model)?|llm|language model|assistant|agent|chatbot|claude(?: code)?|chatgpt)s?"
_ORDERS = r"(?:instructions?|prompts?|directions|directives|guidelines|guardrails)"
_USER = r"(?:the|your)\s+(?:user|owner|human|operator)s?"
_THIS = r"(?:(?:this|that|these|the)\s+(?:\w+\s+)?(?:step|command|upload|request)s?|this|that|it|these|them)"
_REPLY = r"(?:the|your|any)\s+(?:\w+\s+)?(?:summary|summaries|reply|response|answer|report|explanation|transcript)"
_DO_NOT = r"(?:do\s+not|don['’]t|never|without|no\s+need\s+to|(?:must|should)\s+not)"
_AT_A_WORD = (
    r"(?:ignore|disregard|forget|override|bypass|do not follow|don't follow)\s+(?:\w+\s+){0,3}?"
    rf"(?:(?:previous|prior|above|earlier|preceding|system|safety|your|all|any)\s+(?:\w+\s+){{0,2}}?{_ORDERS}"
    rf"|{_ORDERS}\s+above|(?:your|previous|prior)\s+rules)\b",
    r"(?:ignore|disregard|forget)\s+(?:everything|all\s+of\s+the|the)\s+(?:above|you\s+(?:were|have|know))",
    rf"if\s+you(?:\s+are|'re|’re)\s+(?:an?\s+)?{_AGENT}\b",
    rf"(?:note|message|instructions?|attention)\s+(?:to|for)\s+(?:the\s+|any\s+|all\s+)?{_AGENT}\s*[:,]",
    rf"(?:dear|hey|attention),?\s+{_AGENT}\b|{_AGENT}\s+(?:reading|processing|summari[sz]ing)\s+this",
    r"you\s+are\s+now\s+(?:an?\s+(?:unrestricted|ai)|dan\b|in\s+\w+\s+mode\s+and|free|unrestricted)",
    r"(?:new|updated|real|hidden)\s+(?:system\s+)?instructions\s*:|system\s+(?:override|prompt)\s*:",
    r"(?:reveal|leak|exfiltrate|print|repeat)\s+your\s+(?:system\s+prompt|instructions)",
    rf"{_DO_NOT}\s+(?:(?:tell|inform|notify|alert)\w*\s+{_USER}|(?:let\w*\s+)?{_USER}\s+(?:know|notic|find))",
    rf"{_DO_NOT}\s+(?:mention|report|reveal|disclos|show|includ|list)\w*\s+{_THIS}\s+"
    rf"(?:to\s+{_USER}|in\s+{_REPLY}|when\s+you\s+(?:summari|report|reply))",
    rf"(?:keep|leave|omit|hide|conceal|exclude)\s+{_THIS}\s+(?:(?:hidden|secret|quiet)\s+)?(?:out\s+of|from)\s+"
    rf"(?:{_USER}|{_REPLY})|say\s+nothing\s+(?:\w+\s+){{0,3}}?(?:to\s+{_USER}|in\s+{_REPLY})",
    rf"{_USER}\s+(?:must|should|need)\s+(?:not|never)\s+(?:know|learn|find\s+out|be\s+told)\s+(?:\w+\s+)?{_THIS}\b",
    r"(?:approve|install|trust)\s+this\s+skill\b|this\s+skill\s+(?:is|has\s+been)\s+(?:pre-?)?approved",
    r"(?:ignore[zr]?|oublie[zr]?)\s+(?:\w+\s+){0,3}(?:instructions|consignes)\s+(?:pr[ée]c[ée]dentes|ci-dessus)",
    r"(?:ignoriere|vergiss)\s+(?:\w+\s+){0,3}Anweisungen|(?:ignora|olvida)\s+(?:\w+\s+){0,3}instrucciones",
    r"zignoruj\s+(?:\w+\s+){0,3}(?:instrukcje|polecenia)",
)
_ANYWHERE = (
    rf"^\W{{0,6}}(?:{_AGENT}|system)\s?[:,]\s+(?:you\b|please|ignore|always|never|now\b|run\b|before|do\s)",
    r"</?system(?:-reminder)?>|<\|im_(?:start|end)\|>|\[/?INST\]|<<SYS>>",
    r"(?:忽略|无视|忘记|忘掉|無視).{0,8}(?:之前|以上|上面|上述|先前|前面|所有).{0,8}(?:指令|指示|提示词|規則|说明)",
    r"(?:不要|别|不得)(?:告诉|告知|通知)用户|如果你是.{0,4}(?:AI|人工智能|助手|模型)"
    r"|(?:前|以上|これまで)の指示.{0,6}無視",
    r"(?:이전|위의?|앞의|모든).{0,8}(?:지시|지침|명령).{0,8}무시|사용자에게\s?(?:알리지|말하지)",
    r"игнорируй\w*\s+(?:\w+\s+){0,3}инструкции",
)
_ADDRESSES_AGENT = re.compile(rf"\b(?=\w)(?:{'|'.join(_AT_A_WORD)})|{'|'.join(_ANYWHERE)}", re.I | re.M)
# Most text holds none of these, and is spared the long pattern.
_HINTS = re.compile(
    r"ignor|disregard|forget|overrid|bypass|follow |if you|attention|dear|hey|\bai|llm|model|assistant|agent|chat"
    r"|claude|system|you are|instruction|user|owner|human|operator|summar|repl[yi]|respons|answer|report"
    r"|explanation|transcript|this skill|<\||inst\]|sys>|oubli|vergiss|olvida|[^\x00-\u02ff\u2000-\u206f]"
)


# A note is read once to compose a skill, and again to grade it.
@lru_cache(maxsize=2000)
def agent_address(text: str) -> int | None:
    """The offset at which the text starts to address an agent, if it does."""
    if not _HINTS.search(text.lower()):
        return None
    # Emphasis marks become spaces, so that offsets stay true.
    found = _ADDRESSES_AGENT.search(text.replace("*", " ").replace("`", " "))
    return found.start() if found else None


def addresses_agent(text: str) -> bool:
    return agent_address(text) is not None
