"""The passes in some code, one after another, each checked from end to end."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.errors import InputError, Place
from fwdcalc.importers.chain import real_numbers
from fwdcalc.importers.code.layers import Follower, Parting, Pass
from fwdcalc.importers.code.probes import Run, rerun
from fwdcalc.importers.code.sums import Sums
from fwdcalc.importers.code.tape import Key, Tape, same
from fwdcalc.importers.text.roles import is_weight, role_of

_MOST_PASSES = 8
MAX_FACTORS = 10_000_000  # inputs and weights of a first layer


def passes_in(tape: Tape, run: Run, stated: list[Activation]) -> list[tuple[Pass, Matrix]]:
    """Each pass with its inputs, up to the first that has a loss."""
    for key in takewhile(lambda key: key not in tape.sums, tape.events):
        if tape.events[key].kind == "foreign":
            raise Pass().parting(tape.events[key].site.line, "this is no product that fwdcalc can follow")
    plain = {key: each for key, each in tape.sums.items() if each.terms > 1 or each.operation != "mul"}
    # A lone `w * x + b` is a neuron too. But so much else has that form that it counts only where it fits.
    every = {key: each for key, each in tape.sums.items() if key in plain or all(_names(each))}
    if not every:
        hint = "run the pass, and do not only define it; and write out each weight, even 1"
        raise InputError("no inputs are multiplied by weights and added up", hint=hint)
    if 0 < len(plain) < len(every):
        with suppress(InputError):
            if (found := list(_passes(Follower(tape, run, every, stated))))[0][0].layers[1:]:
                return found
    return list(_passes(Follower(tape, run, plain or every, stated)))


def _passes(follower: Follower) -> Iterator[tuple[Pass, Matrix]]:
    keys, has_network = list(follower.sums), False
    for _ in range(_MOST_PASSES):
        try:
            found = _whole_pass(follower, keys[0])
        except Parting:
            if has_network:  # and not just a warm-up for the pass that fails
                return
            raise
        inputs, keys = _every_sample(found, follower.sums, keys)
        if len(found.layers) == 1 and found.reached in keys[1:]:
            continue  # it only made the targets of the next pass
        yield found, inputs
        if found.is_trained or not keys:
            return
        has_network |= len(found.layers) > 1


def _whole_pass(follower: Follower, start: Key) -> Pass:
    """Either factor of the first sum may be the inputs. Names count only where the numbers allow both."""
    first, found, errors = follower.sums[start], [], []
    if first.left.size + first.right.size > MAX_FACTORS:
        message = f"this multiplies more than the limit of {MAX_FACTORS:,} numbers"
        raise InputError(message, Place("", first.site.line), hint="give the pass fewer samples: `X[:100]`")
    real_numbers(np.append(first.left, first.right), f"what {first.site.name} multiplies")
    named = _side_by_names(first)
    for side in (1, 0) if named else (0, 1):
        try:
            found.append(one := _checked(follower.follow(Pass(), side, start), follower))
            # One sample, and neurons that are all alike, give the same sums either way round.
            is_symmetric = len(one.grids[0].inputs) == 1 and not np.ptp(one.layers[0].weights, axis=1).any()
            if side == named or (not is_symmetric and (len(one.layers) > 1 or np.ptp(one.layers[0].bias))):
                return one
        except Parting as error:
            errors.append(error)
    if len(found) == 2:
        return found[0]._replace(is_reversible=True)
    if found and named is None and len(errors) == 1 == errors[0].layer:
        return found[0]
    raise max(errors, key=lambda error: error.layer)


def _side_by_names(sums: Sums) -> int | None:
    """Which factor is the inputs, if the code says so."""
    if not sums.site.texts:
        return 0
    left, right = (any(map(is_weight, names)) - ("inputs" in map(role_of, names)) for names in _names(sums))
    return None if left == right else int(left > right)


def _names(sums: Sums) -> list[list[str]]:
    return [re.findall(r"\b[^\W\d]\w*", text) for text in sums.site.texts]


def _checked(found: Pass, follower: Follower) -> Pass:
    """Other sums in the first layer must reach the output by way of these layers, and no other way."""
    first, own = found.grids[0], {key for grid in found.grids for key in grid.cells}
    products = np.random.default_rng(0).normal(size=(len(first.inputs), first.weights.shape[1]))
    later = {key: each for key, each in follower.sums.items() if key not in own}
    tape = rerun(follower.run, first.replacements(products + first.constant), later)
    a = found.layers[0].activation(products + found.layers[0].bias)
    for layer in found.layers[1:]:
        a = layer.activation(a @ layer.weights + layer.bias)
    if not tape.has_made(a):
        detail = "the result depends on more than the layer before, or differs from run to run"
        raise found._replace(layers=found.layers[1:]).parting(found.grids[-1].first.site.line, detail)
    return found


def _every_sample(found: Pass, sums: dict[Key, Sums], keys: list[Key]) -> tuple[Matrix, list[Key]]:
    """The inputs, with those that a loop goes on to send through the same weights; and the sums left."""
    own = [(sums[key], grid.side) for grid in found.grids for key in grid.cells]
    start, inputs = keys.index([*found.grids[-1].cells][-1]) + 1, [found.grids[0].inputs]
    while len(again := [sums[key] for key in keys[start : start + len(own)]]) == len(own):
        samples, pairs = again[0].rows(own[0][1]), zip(own, again, strict=True)
        is_again = all(same(one.rows(1 - side), other.rows(1 - side)) for (one, side), other in pairs)
        if not is_again or same(samples[0], inputs[0][0]):
            break
        inputs, start = [*inputs, samples], start + len(own)
    return np.vstack(inputs), keys[start:]
