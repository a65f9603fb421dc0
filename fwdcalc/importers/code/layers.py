"""Follow one pass through a tape, layer by layer, from its first weighted sum to its output."""

from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import CATALOGUE, LINEAR, Activation
from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.layer import Layer
from fwdcalc.errors import InputError, Place
from fwdcalc.importers.code.ending import Activated, departure, ending_site, has_loss, outputs
from fwdcalc.importers.code.grid import SumGrid, grids
from fwdcalc.importers.code.probes import WITHIN, Probe, Run, changing, probe, rerun
from fwdcalc.importers.code.sums import Site, Sums
from fwdcalc.importers.code.tape import Key, Tape
from fwdcalc.importers.recognise import recognised

_ROUNDED, _FAR = 0.005, 1e4
_ONLY_CHAINS = "a layer is activation(inputs × weights + bias), and its inputs are the layer before"
_OTHER_CAUSES = "look for a skip connection, a sum that is not reset, a wrong axis, or dropout without eval()"
_OWN_ACTIVATION = "if it is no bug, give each layer's formula: `--activation 'sin(z),linear'`"


class Parting(InputError):
    """From here on, the code's pass is no dense network."""

    layer = 0


class Pass(NamedTuple):
    """A pass, as far as it has been followed."""

    layers: tuple[Layer, ...] = ()
    grids: tuple[SumGrid, ...] = ()
    output: Matrix = np.empty((0, 0))
    one_at: int | None = None  # where the next layer's inputs have a constant 1, in place of a bias
    site: Site = Site()  # where the code shows the output, or else makes it
    has_loss: bool = False
    reached: Key | None = None  # the first sum of its training, if it has any
    is_reversible: bool = False  # its inputs could as well be its weights

    @property
    def is_trained(self) -> bool:
        return self.has_loss or bool(self.reached)

    def parting(self, line: int, detail: str, hint: str = _ONLY_CHAINS) -> Parting:
        message = f"the code and a dense network part at layer {len(self.layers) + 1}"
        error = Parting(message, Place("", line), detail=detail, hint=hint)
        error.layer = len(self.layers) + 1
        return error

    def with_layer(self, grid: SumGrid, added: Vector, activation: Activation) -> "Pass":
        inputs, layer = grid.inputs, Layer(grid.weights, grid.constant + added, activation)
        if self.one_at is not None:
            inputs, layer = without_constant(inputs, layer, self.one_at)
        slack = 10 * WITHIN * max(1, abs(inputs).max())
        if self.layers and (inputs.shape != self.output.shape or abs(inputs - self.output).max() > slack):
            raise self.parting(grid.first.site.line, "some samples do not come from the layer before")
        output = activation(inputs @ layer.weights + layer.bias)
        return Pass((*self.layers, layer), (*self.grids, grid), output)


class Follower(NamedTuple):
    tape: Tape
    run: Run
    sums: dict[Key, Sums]  # those that may be layers
    stated: list[Activation]  # by the user, if any are

    def follow(self, before: Pass, side: int, start: Key, end: Key | None = None) -> Pass:
        """The whole pass, given the layers before `start`, and which of its factors holds the inputs."""
        keys, errors = list(self.sums), []
        sums = list(self.sums.items())[keys.index(start) : keys.index(end) if end else None]
        for grid in grids(sums, side, len(before.output) or len(sums)):
            found, own = probe(grid, self.tape, self.sums, self.run), list(grid.cells)
            try:
                if found.reached in own[1:]:  # the next layer only looks like more of this one
                    return self.follow(before, side, start, found.reached)
                if not before.layers and 1 < max(found.changed) < len(own) == grid.weights.shape[1]:
                    return self.follow(before, side, start, own[-max(found.changed)])  # or the last pass does
                return self._onward(before, grid, found)
            except Parting as error:
                errors.append(error)
        unread = before.parting(sums[0][1].site.line, "what is added here differs from sample to sample")
        raise max(errors, key=lambda error: error.layer, default=unread)

    def _onward(self, before: Pass, grid: SumGrid, found: Probe) -> Pass:
        """This layer, and the rest of the pass if the next sum takes its values."""
        kinds = tuple(self.stated[len(before.layers) :][:1]) or CATALOGUE
        ways, side = outputs(found, kinds), int(np.argmax(found.changed))
        is_loss, may_end = has_loss(ways, found), True
        if found.reached:
            # Training has sums too: of an error with a layer's inputs or weights, or the first layer's again.
            later, (first, *_) = self.sums[found.reached], (*before.grids, grid)
            other, is_again = later.rows(1 - side), later.site == first.first.site and side != first.side
            of_inputs = any(_are_rows(other, each.inputs.T) for each in (*before.grids, grid))
            of_weights = bool(before.layers) and _are_rows(other, grid.weights)
            may_end = of_inputs or of_weights or is_again or all(found.changed)
            has_error = any(each.kind == "sub" and each.is_alone for each in found.values)
            is_over = (is_loss and (may_end or len(other) == 1)) or (has_error and of_inputs)
            if is_over or sorted(found.changed) != [0, grid.weights.shape[1]]:
                may_end |= is_loss
            elif linked := self._linked(before, grid, found, ways, kinds):
                return self.follow(linked, side, found.reached)
        for way in ways if may_end else ():
            whole, site = before.with_layer(grid, way.added, way.activation), ending_site(way, ways, found)
            if site and self.tape.has_made(whole.output):
                self._refuse_cap(before, grid, found, way)
                return whole._replace(site=site, has_loss=is_loss, reached=found.reached)
        detail = "what follows from this is no activation of the layer's sums"
        raise before.parting(departure(ways, found), detail, self._advice(found))

    def _advice(self, found: Probe) -> str:
        """Only a function of one z at a time can be given as a formula. That is alike for every z of 0."""
        z = found.sums + found.biases[0]
        taken = found.factors[int(np.argmax(found.changed))] if found.reached else np.empty((len(z), 0))
        made = [taken[:, changing(taken)], *(each.probed for each in reversed(found.values))]
        a = next((each for each in made if each.shape == z.shape), None)
        if a is not None and (g := recognised(CATALOGUE, z, a, _ROUNDED)):
            if self.stated:
                return f"the code has {g.name} here: leave --activation out"
            if not recognised([g], z, a, WITHIN):
                return f"this is nearly {g.name}: take out any rounding, which `explain --round` can do"
        elif a is not None and not self.stated and np.ptp(a[abs(z) < WITHIN]) < WITHIN:
            return _OWN_ACTIVATION
        return _OTHER_CAUSES

    def _linked(
        self, before: Pass, grid: SumGrid, found: Probe, ways: list[Activated], kinds: tuple[Activation, ...]
    ) -> Pass | None:
        """The pass with this layer, if some activation leads from its sums to the next sum's inputs."""
        assert found.reached
        later, number = self.sums[found.reached], len(before.layers) + 1
        taken = found.factors[int(np.argmax(found.changed))][:, : later.terms]
        fixed = np.flatnonzero(~changing(taken)).tolist()
        if len(fixed) > 1 or (abs(taken[0, fixed]) != 1).any() or later.terms < max(found.changed):
            return None
        for added in found.biases:
            g = recognised(kinds, found.sums + added, np.delete(taken, fixed, axis=1), WITHIN)
            if g == LINEAR and ways and (ways[0].activation != LINEAR or ways[0].added is not added):
                made = f"{ways[0].made.site.name} makes A{number}"
                hint = f"pass A{number} on; or if that is meant, give every layer's --activation"
                raise before.parting(later.site.line, f"{made}, but this takes the sums before that", hint)
            if g and g.is_exact and g != LINEAR:
                far = self._far_run(grid, added).sums.get(found.reached)
                _refuse_too_small(before, g, [far.left, far.right] if far else [], later.site.line)
            if g and (found.is_even or g.whole_row):
                return before.with_layer(grid, added, g)._replace(one_at=fixed[0] if fixed else None)
        return None

    def _refuse_cap(self, before: Pass, grid: SumGrid, found: Probe, way: Activated) -> None:
        """The last place that has the output must have it for a large z too."""
        if way.activation.is_exact:
            last = next((each for each in reversed(found.values) if each.has(way.a).any()), way.made)
            far = self._far_run(grid, way.added)
            events = [each for each in far.events.values() if each.site == last.site]
            arrays = [array for each in events for array in (each.operands if last.kind else [each.result])]
            _refuse_too_small(before, way.activation, arrays, last.site.line)

    def _far_run(self, grid: SumGrid, added: Vector) -> Tape:
        """With a z far beyond those of the probe, which shows a cap."""
        return rerun(self.run, grid.replacements(_FAR - added), self.sums)


def _refuse_too_small(before: Pass, g: Activation, arrays: list[Array], line: int) -> None:
    largest = [each.max() for each in arrays if each.size]
    if largest and max(largest) < g(np.array([_FAR])).item() / 2:
        raise before.parting(line, f"this is not {g.name} for a large z", _OWN_ACTIVATION)


def _are_rows(rows: Matrix, matrix: Matrix) -> bool:
    return rows.shape[1] == matrix.shape[1] and {*map(bytes, rows + 0.0)} <= {*map(bytes, matrix + 0.0)}


def without_constant(inputs: Matrix, layer: Layer, at: int) -> tuple[Matrix, Layer]:
    """The weights of a constant input are a bias."""
    weights, bias = np.delete(layer.weights, at, axis=0), layer.bias + inputs[0, at] * layer.weights[at]
    return np.delete(inputs, at, axis=1), layer._replace(weights=weights, bias=bias)
