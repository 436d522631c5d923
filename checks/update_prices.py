"""Writes analytics/prices/ from the installed genai-prices package. Raise its pin in requirements.txt first."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, time
from decimal import Decimal
from importlib.metadata import distribution
from pathlib import Path

from genai_prices.data import providers
from genai_prices.types import (
    ClauseEquals,
    ClauseOr,
    ClauseStartsWith,
    ConditionalPrice,
    ModelInfo,
    ModelPrice,
    StartDateConstraint,
    TieredPrices,
)

FOLDER = Path(__file__).parent.parent / "analytics" / "prices"
# Only the makers' own lists: a log does not say which reseller served a request.
MAKERS = ["anthropic", "openai", "google", "deepseek", "minimax", "mistral", "moonshotai", "x-ai", "zai"]
# The package matches these by prefix. Tracewheel matches whole names, so they are spelled out.
SNAPSHOTS = [
    "claude-3-haiku-20240307",
    "claude-3-opus-20240229",
    "claude-3-5-haiku-20241022",
    "claude-3-5-sonnet-20240620",
    "claude-3-5-sonnet-20241022",
    "claude-3-7-sonnet-20250219",
    "claude-haiku-4-5-20251001",
    "claude-opus-4-1-20250805",
    "claude-opus-4-5-20251101",
    "claude-sonnet-4-20250514",
    "claude-sonnet-4-5-20250929",
    "gemini-3.1-pro-preview-customtools",
    "gpt-5-nano-2025-08-07",
]
# Where a maker lists no rate for a kind of token, the package bills it as the next kind named.
KINDS = {
    "input": ["input"],
    "cache_read": ["cache_read", "input"],
    "cache_write": ["cache_write", "input"],
    "cache_write_1h": ["cache_write_1h", "cache_write", "input"],
    "output": ["output"],
}

Rate = dict[str, str | float]


def spellings(clause: object) -> Iterator[str]:
    match clause:
        case ClauseOr(or_=clauses):
            for inner in clauses:
                yield from spellings(inner)
        case ClauseEquals(equals=name) | ClauseStartsWith(starts_with=name):
            yield name.lower()


def is_fixed_name(name: str) -> bool:
    """A name that ends in `latest` has meant different models over time."""
    return name[-1].isalnum() and not name.endswith("latest") and not set(name) & set("/:@")


def tiers(prices: ModelPrice) -> list[Rate]:
    """One rate for each size of input from which some price changes."""
    listed: dict[str, Decimal | TieredPrices] = {}
    for kind, choices in KINDS.items():
        found = [price for choice in choices if (price := vars(prices).get(f"{choice}_mtok")) is not None]
        if not found:
            return []
        listed[kind] = found[0]

    def above(size: int, price: Decimal | TieredPrices) -> float:
        if isinstance(price, Decimal):
            return float(price)
        return float([price.base, *(tier.price for tier in price.tiers if tier.start <= size)][-1])

    sizes = {tier.start for price in listed.values() if isinstance(price, TieredPrices) for tier in price.tiers}
    return [
        {**({"above": size} if size else {}), **{kind: above(size, price) for kind, price in listed.items()}}
        for size in sorted({0, *sizes})
    ]


def rates(model: ModelInfo) -> list[Rate]:
    """None for a model that is not billed by text tokens, or whose price depends on the time of day."""
    periods = model.prices if isinstance(model.prices, list) else [ConditionalPrice(prices=model.prices)]
    days = set()
    for period in periods:
        if isinstance(period.constraint, StartDateConstraint):
            days.add(period.constraint.start_date)
        elif period.constraint is not None:
            return []
    found = tiers(model.get_prices(datetime.min.replace(tzinfo=UTC)))
    for day in sorted(days):
        later = tiers(model.get_prices(datetime.combine(day, time(), UTC)))
        if not later:
            return []
        found += [{"from": day.isoformat(), **rate} for rate in later]
    return found


def table() -> dict[str, str | list[Rate]]:
    """Each name with its rates, or with the name that has them."""
    entries: dict[str, str | list[Rate]] = {}
    for maker in sorted((maker for maker in providers if maker.id in MAKERS), key=lambda maker: MAKERS.index(maker.id)):
        for model in maker.models:
            is_resold = maker.id == "google" and not model.id.startswith("gemini")
            names = [
                name
                for name in dict.fromkeys([model.id.lower(), *spellings(model.match), *SNAPSHOTS])
                if is_fixed_name(name) and name not in entries and maker.find_model(name) is model
            ]
            if names and not is_resold and (found := rates(model)):
                entries[names[0]] = found
                entries.update(dict.fromkeys(names[1:], names[0]))
    return entries


def main() -> None:
    package = distribution("genai-prices")
    models = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in sorted(table().items()))
    source = f"genai-prices {package.version}, taken {datetime.now(UTC):%Y-%m-%d}"
    (FOLDER / "prices.json").write_text(f'{{"source": "{source}", "models": {{\n{models}\n}}}}\n')
    (FOLDER / "LICENSE").write_text(package.read_text("licenses/LICENSE") or "")


if __name__ == "__main__":
    main()
