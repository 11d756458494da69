"""Each row's answer: how its operator sells, what proves it, and whether a person should look."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from crawler.monitor.doubts import Check, Doubts
from crawler.monitor.graph import Graph
from crawler.monitor.offer_changes import order_of_channels
from crawler.monitor.verdicts import Finding, Verdicts
from recognition.platforms import platform_of_host
from storage import outcomes
from storage.crawl.offers import NO_CHANNEL, ONLINE, UNKNOWN, Channel, Offer
from storage.crawl.results import LIVE
from storage.site_tables import SiteVerdict
from storage.sites.answers import Answer, Correction

_BEST_FIRST = list(SiteVerdict)


class Answers:
    """Answers for rows, from their seeds' verdicts and offers. `offers` are those of each seed that are not gone."""

    def __init__(self, graph: Graph, verdicts: Verdicts, offers: Mapping[str, list[Offer]], sells: bool) -> None:
        self._graph, self._verdicts, self._offers, self._sells = graph, verdicts, offers, sells

    def of_row(self, seeds: Sequence[str]) -> Answer:
        if not seeds:
            return Answer(SiteVerdict.NO_ADDRESS, None, None, None, None, UNKNOWN if self._sells else None, [])
        findings = {seed: self._finding(seed) for seed in seeds}
        seed = min(seeds, key=lambda seed: _BEST_FIRST.index(findings[seed].verdict))
        _, verdict, reason, evidence = findings[seed]
        page = self._graph.follow(evidence if verdict is SiteVerdict.FOUND else seed) or self._graph.pages.get(seed)
        answer = Answer(verdict, reason, evidence, page.checked_at if page else None, seed, channels=[])
        if not self._sells:
            return answer
        in_use = [seed for seed in seeds if findings[seed].reason != outcomes.PARKED]
        current = [offer for seed in seeds for offer in self._offers.get(seed, ())]
        # An answer changes with its event: a gain counts once it is told, and a lapsed domain once the loss is.
        told = [offer for offer in current if offer.channel and offer.is_told]
        offers = _distinct(offer for offer in told if offer.seed in in_use or offer.status != LIVE)
        doubts = Doubts(self._graph, in_use, current)
        check = doubts.check(offers, verdict is SiteVerdict.UNREACHABLE)
        offers = [offer for offer in offers if not doubts.is_overruled(offer)]
        # A form shows more than the login box or the button that was seen on the way to it.
        forms = [one for one in told if one.result_id and one.status == LIVE and not doubts.is_overruled(one)]
        best_form = {(one.channel, one.vendor): one for one in _distinct(forms) if one.seed in in_use}
        proofs = [best_form.get((one.channel, one.vendor), one) for one in offers]
        channels = [_channel_row(one.channel, one.vendor, one.page, one.quote, one.last_seen) for one in proofs]
        if not (offers and offers[0].channel in ONLINE) and (guess := doubts.likely_sale()):
            channel, check = Channel.VENDOR if guess.vendor else Channel.WEB, guess.check
            channels.insert(0, _channel_row(channel, guess.vendor, guess.page.url, guess.quote, guess.page.checked_at))
        is_read = any(self._is_read(seed, findings[seed]) for seed in in_use)
        sells = channels[0]["channel"] if channels else NO_CHANNEL if is_read else UNKNOWN
        return answer._replace(sells=sells, channels=channels, check=check and check.value)

    def _finding(self, seed: str) -> Finding:
        return self._verdicts.of(seed, [offer for offer in self._offers.get(seed, ()) if offer.result_id])

    def _is_read(self, seed: str, finding: Finding) -> bool:
        entry = self._graph.follow(seed)
        is_examined = entry is not None and bool(entry.judged_with)
        return is_examined and finding.verdict in (SiteVerdict.FOUND, SiteVerdict.NONE)


def _distinct(offers: Iterable[Offer]) -> list[Offer]:
    """Return the best offer of each channel and vendor, in the order of the channels."""
    best: dict[tuple[str | None, str | None], Offer] = {}
    for offer in sorted(
        offers, key=lambda one: (order_of_channels(one)[0], one.status != LIVE, order_of_channels(one))
    ):
        best.setdefault((offer.channel, offer.vendor), offer)
    return list(best.values())


def _channel_row(channel: str | None, vendor: str | None, page: str, quote: str, seen_at: datetime) -> dict[str, Any]:
    return {
        "channel": str(channel),
        "vendor": vendor,
        "vendor_name": platform_of_host(vendor).name if vendor else None,
        "page": page,
        "quote": quote,
        "seen_at": seen_at.isoformat(timespec="seconds"),
    }


def corrections_by_row(corrections: Sequence[Correction], rows: Iterable[Any]) -> dict[int, Correction]:
    """Find each correction's row, by its seed and name. After an edit of one, the other finds it if it is its alone."""
    with_seed: dict[str, list[Any]] = {one.seed: [] for one in corrections}
    with_name: dict[str, list[Any]] = {one.name: [] for one in corrections}
    for row in rows:
        with_name.get(row.name or "", []).append(row)
        for seed in row.seeds or [""]:
            with_seed.get(seed, []).append(row)
    unedited: dict[int, Correction] = {}
    edited: dict[int, Correction] = {}
    for one in corrections:
        same = {row.id: one for row in with_seed[one.seed] if (row.name or "") == one.name}
        unedited |= same
        alike = with_seed[one.seed] * one.is_seed_unique or with_name[one.name] * one.is_name_unique
        if not same and len(alike) == 1:
            edited[alike[0].id] = one
    return edited | unedited


def basis_of(answer: Answer) -> str:
    """Return what the crawl itself says of a row, to notice when that changes."""
    if answer.channels:
        return f"{answer.channels[0]['channel']} {answer.channels[0]['vendor'] or ''}".strip()
    if answer.reason == outcomes.PARKED:
        return outcomes.PARKED
    return answer.sells or UNKNOWN


def corrected(answer: Answer, correction: Correction | None) -> Answer:
    if correction is None or answer.sells is None:
        return answer
    # A night on which the site could not be read shows no change, nor does one that comes to agree.
    has_changed = basis_of(answer) not in (correction.basis, UNKNOWN) and answer.sells != correction.sells
    shown = {"sells": correction.sells, "note": correction.note, "at": correction.at.isoformat(timespec="seconds")}
    check = Check.CHANGED_SINCE_CORRECTION.value if has_changed else None
    overruled = {"overrules": {"sells": answer.sells, "check": answer.check}}  # so that an undo needs no graph
    return answer._replace(sells=correction.sells, check=check, correction=shown | overruled)
