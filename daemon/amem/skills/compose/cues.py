"""Words by which headings and sentences show what they are for. Structure decides first; these refine it."""

import re


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:{pattern})\W*$", re.I)


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


FURNITURE_HEADING = _whole(
    r"(?:table of )?contents|toc|on this page|in this \w+|references?|sources?|links|see also|further reading|read more"
    r"|related(?: \w+)?|(?:additional|other|more) (?:resources|reading|posts|articles)|more from .*|resources|footnotes"
    r"|(?:\d+ )?(?:comments?|responses|replies)|leave a \w+|subscribe.*|newsletter|share(?: this.*)?"
    r"|about(?: the author| me)"
    r"|sponsor\w*|advertisement|conclusions?|wrapping up|wrap[- ]up|final thoughts|next steps|what['’]s next|credits"
    r"|tags"
    r"|acknowledge?ments|changelog|metadata|you (?:may|might) also .*|popular .*|recommended .*|nutrition.*|bonus.*"
    r"|目录|参考(?:资料|文献|链接|文章)?|相关(?:文章|阅读|链接)|评论|总结|结语|版权声明|sommaire|références|voir aussi"
    r"|commentaires|목차|참고(?: ?자료| ?문헌)?|댓글|마치며|参考文献|まとめ|inhalt|quellen|referencias|źródła"
)
FURNITURE = _any(
    r"\bsubscribe\b|\bnewsletter|\bsign up for (?:our|my)|\bfollow (?:me|us)\b|\bshare (?:this|on)\b"
    r"|\baccept (?:all )?cookies"
    r"|\buses cookies|\bskip to (?:main )?content|\ball rights reserved|\bmin(?:ute)? read\b|\bbuy me a"
    r"|\bleave a comment"
    r"|\bjump to recipe|\bprint recipe|\baffiliate|\bin the comments|\bthanks for reading|\bread more\b|^h/t\b|©"
    r"|^(?:copy(?: code)?|source|advertisement|share|print|enjoy)\W*$|\bin this (?:article|post|tutorial|guide)\b"
    r"|^保存并?退出\W*$|关注.{0,6}公众号|点赞|转载请|扫码|abonnez-vous|partagez|구독"
)
POINTER = _any(
    r"^(?:also,? |or )?(?:see|read|check out|consult|refer to)\b.*\b(?:more|details|docs?|documentation|guide|post"
    r"|man)\b"
    r"|\bfor (?:more|further|a more)\b.{0,30}\b(?:details|info\w*|guide)|\b(?:see|shown|described) (?:above|below)\W*$"
    r"|^(?:具体|详情|详细)?(?:可|请)?(?:参考|参见|详见)"
)
NEEDS_HEADING = _any(
    r"^\W*(?:pre-?requisites?|requirements?|before you (?:start|begin)|(?:what )?you(?:['’]ll| will)? need|ingredients"
    r"|equipment|materials|supplies|tools(?: needed| required)?\W*$|前提|前置|准备工作|环境(?:要求|准备)|材料|食材|用料"
    r"|原料"
    r"|pr[ée]-?requis|ingrédients|matériel|avant de commencer|재료|준비물|사전 ?(?:준비|요구)|zutaten|voraussetzungen"
    r"|ingredient[ei]s?|requisitos|składniki|wymagania)"
)
NEED = _any(
    r"^(?:you(?:['’]ll| will)? (?:also )?need (?!to\b)|this (?:\w+ )?(?:requires|assumes)|requires |prerequisites?:"
    r"|(?:make sure|ensure) (?:that )?you have|before you (?:start|begin)|前提|il (?:vous )?faut (?:un|une|d))"
)
CHECK_HEADING = _any(
    r"^\W*(?:verif|vérifi|validat|confirm|check(?:ing)? (?:that|it|the result|your work)|test(?:ing)?(?: it\b|\W*$)"
    r"|验证|测试\W*$|확인\W*$|검증|動作確認|überprüf|sprawdzenie)"
)
CHECK = _any(
    r"^(?:to )?(?:verify|confirm|check (?:that|it|the result|whether it)|test (?:that|it)|make sure it work)"
    r"|^(?:最后)?，?(?:验证|确认.{0,12}(?:成功|生效))|^(?:pour )?vérifie[rz] que"
)
OUTCOME = _any(
    r"\bshould (?:now |then )?(?:see|be|show|print|return|get|say|report|list|look|have)\b|\byou(?:['’]ll| will) see\b"
    r"|\bthe (?:final )?(?:result|output)\b|\b(?:done|ready) when\b|即可看到|(?:表示|说明).{0,8}成功|devr(?:ait|iez)"
)
TROUBLE_HEADING = _any(
    r"troubleshoot|\b(?:couldn|can|doesn|won|didn)['’]t\b|\bcannot\b|\bnot working"
    r"|^\W*(?:common |known )?(?:errors?|issues"
    r"|problems|gotchas|pitfalls)\W*$|^\W*error\b|\bif .{0,30}(?:fails|wrong)|报错|失败|常见问题|无法|故障|解决(?:方法"
    r"|办法|方案)"
    r"|dépannage|en cas d|문제 ?해결|오류|トラブル|fehler"
)
REMEDY_HEADING = _whole(r"(?:the )?(?:fix|solution|workaround)|解决(?:方法|办法|方案)?|해결(?: ?방법)?")
CAUTION_HEADING = _whole(
    r"warnings?|cautions?|caveats?|important|safety|注意(?:事项)?|attention|주의(?: ?사항)?|achtung"
)
UNDO_HEADING = _any(r"^\W*(?:uninstall|clean(?:ing)?[ -]?up\W*$|roll(?:ing)? ?back\W*$|undo\W*$|tear ?down|卸载)")
PLAIN_HEADING = _whole(
    r"steps?|instructions?|directions|method|procedure|process|usage|how(?: to)?(?: do it)?"
    r"|(?:the )?(?:solution|fix|recipe)"
    r"|examples?|notes?|overview|intro(?:duction)?|summary|tl;?dr|commands?|getting started|checklist|highlights|步骤"
    r"|做法"
    r"|操作步骤|方法|例子|示例|étapes|préparation|procédure|순서|방법|만드는 ?법|절차|手順|作り方|zubereitung|schritte"
    r"|pasos|kroki"
)
WARNING = _any(
    r"^\W*(?:note|warning|caution|important|beware|careful|nb)\b|^(?:never|don['’]t|do not|avoid|always)\b|\bmust\b"
    r"|\bbe (?:\w+ ){0,3}(?:careful|aware|mindful|sure)\b|\bmake sure\b|\bensure\b|\botherwise\b|\bneeds? to be\b"
    r"|\b(?:is|are) required\b|\bwill (?:fail|break|overwrite|need|lose|not|be lost)\b|\b(?:won['’]t|cannot|can['’]t)\b"
    r"|\bdoes(?: not|n['’]t) (?:support|work)\b|\bonly works?\b|\birreversibl|\bkeep in mind\b"
    r"|注意|警告|不能|不要|必须|务必|否则|切勿|需要?重新|\battention\b|\bne \w+ (?:pas|jamais)\b|\bsinon\b|주의|반드시"
    r"|마세요"
    r"|안 됩니다|\bachtung\b|\bniemals\b|\buwaga\b|\bnunca\b"
)
RULE = _any(
    r"^(?:if|when|unless|in case|on (?:mac|linux|windows|ubuntu|debian)\w*|for (?:large|small|older|newer))\b"
    r"|^(?:如果|若|如需|如有|当)|^(?:si|s['’]il|lorsque|wenn|falls|jeśli|jeżeli|если)\b|(?:다면|경우|으면|場合)"
)
ALTERNATIVE = _any(r"^(?:alternatively|or\b|another (?:way|option)|或者|ou bien|sinon|또는)")
INSTEAD = _any(r"^(?:if|with|for|on)\b.{0,160}\binstead[:.]$")
MUSING = _any(r"^(?:it (?:looks|seems) (?:like|as if|that)|apparently|oddly|an oddity)\b|\bfor some reason\b")
IN_SEQUENCE = _any(r"^(?:(?:first|then|next|now|finally)\b|(?:I|we) (?:then|(?:started|began) by)\b)")
ON_SCREEN = _any(
    r"\b(?:click|visit|navigate|log in|sign in)\b|^(?:select|choose|tick|untick|fill (?:in|out))\b"
    r"|\bthe \"[^\"]{2,40}\" (?:tab|button|menu|option|checkbox)\b|点击|勾选"
)
EFFECT = _any(
    r"^(?:(?:running |doing )?(?:this|that)|it|these|the (?:command|script|flag))\b|^(?:这|该|此)|^(?:cela|ceci)\b"
)
SHOWS_OUTPUT = _any(
    r"^(?:this|that|it|which|running)\b.{0,120}\b(?:creates|writes|produce[sd]?|return(?:s|ed)?|outputs?|prints?"
    r"|g[ai]ves?"
    r"|shows?|generate[sd]|results?)\b|\b(?:output|response|traceback|result(?:ing)?"
    r"|error(?: message)?)\b[^.,]{0,40}[:.]$"
    r"|\b(?:should|will|['’]ll) (?:see|get|print|show|return)\b|\bI (?:got|saw|get)\b|输出|返回|结果|报错|résultat|출력"
    r"|결과"
)
ENTERS = _any(r"\b(?:add|append|paste|put|insert|write|enter|set)\b|添加|加入|写入|插入|粘贴|ajoute|추가|입력")
CHATTER = _any(
    r"\b(?:fascinating|delightful|awesome|amazing|fantastic|neat|fun|cool(?! \w)|love[sd]?|enjoy\w*|interesting(?:ly)?"
    r"|that['’]s it|did the (?:right thing|trick)|congratulations"
    r"|^(?:did|took|got|had|found|tried|spent)(?= )|and got|thanks to|^update(?= ?[:\d])"
    r"|voil[aà])\b|我(?!们)|\bj['’]ai\b|\bje\b|저는|제가"
)
QUANTITY = re.compile(
    r"[.\d½¼¾⅓⅔]|(?:a |one |two |half )?(?:pinch|dash|handful|cup)"
    r"|.{1,20}?\d+ ?(?:g|kg|ml|克|个|勺|개|큰술|작은술|컵)\W*$",
    re.I,
)
MENU_PATH = re.compile(r"\w\**\s(?:->|→|>|›)\s\**[A-Z\u3400-\u9fff]")
STEP_NUMBER = _any(
    r"^\W{0,3}(?:(?:step|étape|schritt|paso|passo|krok|шаг|步骤) ?(?:[\d一二三四五六七八九]{1,2}|(?:one|two|three|four"
    r"|five|six)\b)|第[\d一二三四五六七八九十]{1,2}步"
    r"|\d\d? ?단계|\d\d?(?:\.\d\d?)*(?=[.)、．）](?!\d))|\d\d?\.\d\d?(?= [A-Z\u3400-\u9fff])"
    r"|[一二三四五六七八九十](?=、)|[①-⑳])"
    r"[\s.:：)）、．，—–-]*"
)
