"""Which columns of a table are the network's inputs, and in what order."""

import re
from collections.abc import Sequence

from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, counted, listed, quoted
from fwdcalc.read.samples import RowOptions
from fwdcalc.read.text.numbers import is_number, plain

_ROW_NUMBERS = ("", "unnamed: 0")  # what pandas and R put above theirs
ROW_ID = re.compile(r"(?i:(.*[ _.-])?id|idx|index|sample|row|no\.?|#|unnamed: 0|)|.*[a-z]I[dD]")
_NO_FEATURE = re.compile(rf"(?i:labels?|targets?|class)|(?=.)(?:{ROW_ID.pattern})")


def name_key(name: str) -> str:
    """Names match in any letter case."""
    return " ".join(plain(name).split()).casefold()


def expected_names(network: Network, options: RowOptions) -> list[set[str]]:
    """Sets of names, any one of which marks a line as the header. Numbers could be a sample's."""
    groups = (options.columns, options.drop, network.labels(0))
    return [set(map(name_key, names)) for names in groups if not all(map(is_number, names))]


def choose_columns(header: Sequence[str], count: int, network: Network, options: RowOptions) -> list[int]:
    """Pick from `count` columns: as --columns says, or by the features' names, or else by position."""
    keys, features = [name_key(name) for name in header], network.labels(0)
    dropped = {column for name in options.drop for column in _called(name, keys, count)}
    if options.columns:
        chosen = [_only(_called(name, keys, count), name) for name in options.columns]
        if len(chosen) != len(features):
            raise _miscounted(f"--columns names {counted(len(chosen), 'column')}", network)
        if len(set(chosen) - dropped) < len(chosen):
            raise InputError("--columns names a column twice, or one that --drop leaves out")
        return chosen

    kept = [column for column in range(count) if column not in dropped]
    if not keys:
        return kept
    kept = kept[1:] if kept[:1] == [0] and keys[0] in _ROW_NUMBERS else kept
    places: dict[str, list[int]] = {}
    for column in kept:
        places.setdefault(keys[column], []).append(column)
    missing = [name for name in features if name_key(name) not in places]
    if not missing:
        return [_only(places[name_key(name)], name) for name in features]
    if network.features or _is_reordered([keys[column] for column in kept]):
        raise _lacking(missing, header, features)
    _refuse_spare(header, kept, network)
    order = [keys[column] for column in kept]
    if options.orders is not None and options.orders.setdefault(frozenset(order), order) != order:
        hint = "give their order with --columns"
        raise InputError("an earlier file has these columns in another order", hint=hint)
    return kept


def _called(name: str, keys: list[str], count: int) -> list[int]:
    """The columns that an option means: by a name in the header, or else by number."""
    if name_key(name) in keys:
        return [column for column, key in enumerate(keys) if key == name_key(name)]
    if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= count:
        return [int(name) - 1]
    hint = f"the columns are {listed(keys)}" if keys else f"there is no header, so count from 1 to {count}"
    raise InputError(f"there is no column {quoted(name)}", hint=hint)


def _only(columns: list[int], name: str) -> int:
    if len(columns) > 1:
        raise InputError(f"two columns are called {quoted(name)}", hint="give their numbers to --columns")
    return columns[0]


def _is_reordered(keys: list[str]) -> bool:
    """Whether a column such as `x2` or `X2 (cm)` would be taken for another input than the second."""
    numbers = {place: int(x[1]) for place, key in enumerate(keys) if (x := re.match(r"x([0-9]{1,9})\b", key))}
    first = 0 if 0 in numbers.values() else 1
    return any(number != first + place for place, number in numbers.items())


def _lacking(missing: list[str], header: Sequence[str], features: Sequence[str]) -> InputError:
    hint = f"say which columns hold {listed(features, 4)}, in that order, by name or number: `--columns "
    hint += f"{','.join(['NAME'] * len(features)) if len(features) <= 3 else 'NAME,NAME,...'}`"
    if not "".join(header).isascii() and not "".join(missing).isascii():
        hint = f"if the header is not UTF-8, save the file as CSV in UTF-8; or {hint}"
    return InputError(f"the header has no {listed(map(quoted, missing), last='or')}", hint=hint)


def _refuse_spare(header: Sequence[str], kept: list[int], network: Network) -> None:
    """Columns that go by position must be as many as the inputs, and none a row's label."""
    labels = [header[column] for column in kept if _NO_FEATURE.fullmatch(plain(header[column]).strip())]
    if len(kept) > network.width(0):
        error = _miscounted(f"the file has {len(kept):,} columns", network)
        error.detail = f"the columns are {listed(quoted(header[column]) for column in kept)}"
        error.hint = f"leave one out with `--drop {(labels or ['NAME'])[0]}`, or pick with --columns"
        raise error
    if labels:
        message = f"the column {quoted(labels[0])} is not taken for an input unless you ask"
        hint = f"if it is one, add `--columns {','.join(str(column + 1) for column in kept[:12])}`"
        raise InputError(message, hint=hint)


def _miscounted(found: str, network: Network) -> InputError:
    return InputError(f"{found}, but the network has {counted(network.width(0), 'input')}")
