"""Notices that service has stopped, which matter to a reader whatever their interests."""

import re

_STOPPED = re.compile(
    r"停[运運班航开開驶駛发發售业業]|暂停|暫停|取消|運休|欠航|운휴|결항|중단"
    r"|cancel+ed|suspended|no (?:service|buses|trains|ferries|sailings|flights)|not (?:run|operat)|\bstrike"
    r"|f[aä]ll(?:t|en) .{0,40}\baus\b|ausf[aä]ll|streik|annulé|supprimé|grève|cancelad|suspendid|suspens[oa]|huelga"
    r"|cancellat[ei]\b|sospes|sciopero|отмен",
    re.IGNORECASE,
)


def is_disruption(title: str) -> bool:
    return bool(_STOPPED.search(title))
