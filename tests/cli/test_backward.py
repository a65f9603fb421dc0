"""The backward step in each command."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import fwdcalc
from fwdcalc.core.expression import Symbol, evaluate, parts_of
from fwdcalc.core.own_activation import ON_ARRAYS
from fwdcalc.show.document import Working
from tests.strategies import backward_problems

# Published examples, as (options, the step, the source's numbers). Each W has a row for each input.
# Matt Mazur, "A Step by Step Backpropagation Example", which is the bundled `loss`.
MAZUR = "loss --learning-rate 0.5"
# Han and Kamber, "Data Mining: Concepts and Techniques", the example of backpropagation.
HAN = (
    "--set 'W1=0.2,-0.3;0.4,0.1;-0.5,0.2' --set b1=-0.4,0.2 --set 'W2=-0.3;-0.2' --set b2=0.1 "
    "--set g1=sigmoid --set g2=sigmoid -i 1,0,1 --loss half_sse --targets 1 --learning-rate 0.9"
)


@pytest.mark.parametrize(
    ("options", "step", "published", "within"),
    [
        (MAZUR, "W2_new", [[0.35891648, 0.511301270], [0.408666186, 0.561370121]], 1e-8),
        (MAZUR, "W1_new", [[0.149780716, 0.24975114], [0.19956143, 0.29950229]], 1e-8),
        (HAN, "W1_new", [[0.192, -0.306], [0.4, 0.1], [-0.508, 0.194]], 5e-4),
        (HAN, "b1_new", [[-0.408, 0.194]], 5e-4),
        (HAN, "dZ2", [[-0.1311]], 1e-4),  # their Err has the other sign
    ],
)
def test_published_examples(cli, options, step, published, within):
    assert cli(f"run {options} --get {step}").values == pytest.approx(np.array(published), abs=within)


def test_the_keys_of_the_file(cli, write):
    write("n.yaml", cli("examples loss").out + "learning_rate: 0.5\nupdate_bias: false\n")
    assert "loss_new = 0.291028" in cli("run n.yaml").out  # Mazur's
    assert cli("run n.yaml --get b2_new").out == "0.6,0.6\n"
    assert "dW" not in cli("run n.yaml -i 1,2").out  # its targets are for its own inputs


@pytest.mark.parametrize("command", ["run", "explain", "export", "run --format json"])
def test_the_forward_pass_says_nothing_of_gradients(cli, command):
    assert not re.search("dW|gradient|backward", cli(f"{command} loss").out)


def test_json(cli):
    found = cli(
        "run sum.yaml -i '1,2;3,4' --loss half_sse --targets '20;41' --learning-rate 0.1 --format json"
    ).json
    (layer,) = found["backward"].pop("layers")  # the errors are 1 and 2
    assert layer.pop("W_new") == [[0.65], [9.5]] and layer.pop("b_new") == [-0.15]
    assert layer == {"dA": [[0.5], [1]], "dZ": [[0.5], [1]], "dW": [[3.5], [5]], "db": [1.5]}
    after = pytest.approx((0.5**2 + 1.2**2) / 4)
    assert found["backward"] == {"dX": [[0.5, 5], [1, 10]], "learning_rate": 0.1, "loss_new": after}


def test_rows_from_a_pipe_are_run_again_for_the_new_loss(cli, write):
    options = "-i - --loss sse --targets " + write("t.csv", "20\n" * 5000)
    result = cli(f"run sum.yaml {options} --learning-rate 0.01 --get loss_new", stdin="1,2\n" * 5000)
    assert result.values == pytest.approx((1 - 0.01 * 2 * (1 + 4 + 1)) ** 2)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("run two-layer --backward", "add --loss"),
        ("run loss --get W1_new", "--learning-rate 0.5"),
        ("run loss --learning-rate 0", "above 0"),
        ("run loss --learning-rate nan", "above 0"),
        ("run two-three-one --learning-rate 1", "add --loss"),
        ("run sum.yaml -i 1,2 --set g1=step --backward", "step is flat"),
        ("run sum.yaml -i 1e200,0 --loss mae --targets 0 --learning-rate 1", "smaller learning rate"),
        ("run loss --get dthreshold1", "no threshold"),
    ],
)
def test_refusals(cli, line, told):
    assert told in cli(line).refusal


@settings(max_examples=40)
@given(backward_problems(decimals=2), st.sampled_from([None, None, 3]), st.booleans())
def test_every_line_of_the_lesson_is_true(problem, carried, full):
    lesson = fwdcalc.explain(problem, learning_rate=0.25, round=carried, full=full)
    page = lesson.page()
    start = next(at for at, block in enumerate(page) if getattr(block, "text", "") == "The way back")
    for line in (line for block in page[start:] if isinstance(block, Working) for line in block.equations):
        for left, sign, right in zip(line.sides, line.signs, line.sides[1:], strict=False):
            if not any(isinstance(part, Symbol) and part.name != "pi" for part in parts_of(left)):
                values = evaluate(left, {}, ON_ARRAYS), evaluate(right, {}, ON_ARRAYS)
                near = {"abs": 1e-13} if sign == "=" else {"abs": 2e-3} if carried else {"rel": 2e-3}
                assert values[0] == pytest.approx(values[1], **near), line
    for format in ("terminal", "markdown", "latex", "html"):
        assert "dW1" in fwdcalc.explain(problem, backward=True, format=format).text()


def test_the_lesson_has_mazurs_factors(cli):
    text = " ".join(cli("explain loss --backward -p 9").out.split())
    for factor in ("0.741365070", "0.186815602", "0.082167041", "0.036350306", "0.241300709", "0.000438568"):
        assert factor in text


def test_a_small_gradient_keeps_its_digits(cli):
    options = "sum.yaml -i 30,0 --set g1=sigmoid --backward"
    assert "9.358e-14" in cli(f"run {options}").out  # e^-30
    assert "9.3576e-14" in cli(f"explain {options}").out


@settings(max_examples=25)
@given(backward_problems())
def test_practice_takes_each_step_from_the_tables(problem):
    turn = fwdcalc.practice(problem, learning_rate=0.5)
    trace, asked = turn.trace, []
    while not turn.finished:
        quantity, notation = turn.left[0], trace.network.notation
        assert turn.answer("?").text() and turn.answer("").text()
        values = trace.value(quantity)
        if "input" in quantity.step.axes:
            layer, bias = trace.network.layers[quantity.layer - 1], turn.step.replace("W", "b")
            if layer.holds_bias:
                bias = fwdcalc.forward(problem, sample=1, learning_rate=0.5).get(bias)
                values = layer._replace(weights=values, bias=bias).written_weights
        asked.append(turn.step)
        wrong = turn.answer(" ".join(f"{each + 7:.5f}" for each in values.flat))
        assert wrong.step == turn.step and "Not yet" in wrong.text()
        turn = turn.answer(" ".join(f"{each:.7f}" for each in notation.turned(quantity.step, values).flat))
        assert turn.step != asked[-1], turn
    assert turn.passed and {"loss", "dZ1", "dW1", "W1_new"} <= {*asked}


def test_a_fresh_practice_has_targets(cli):
    result = cli("practice 2-1 --backward --seed 1", stdin="\n" * 6)
    assert re.findall(r"(\w+)> ", result.out) == ["Z1", "A1", "loss", "dZ1", "dW1", "db1"]


@pytest.mark.parametrize(
    "options", ["2-3-2", "2-2-2 --activation relu,softmax --notation WX", "--like loss", "2-2-1 --integers"]
)
def test_an_exercise_is_set_filled_in_and_graded(cli, write, options):
    write("roster.txt", "ada\nbo\n")
    assert cli(f"exercise {options} --students roster.txt --learning-rate 0.5 -o week").status == 0
    for student in ("ada", "bo"):
        sheet, network = (
            yaml.safe_load(Path(f"week/sheets/{student}.yaml").read_text()),
            f"week/networks/{student}.yaml",
        )
        notation = fwdcalc.load(network).notation.short_name
        for name, blanks in [*sheet.items()][1:]:
            values = cli(f"run {network} --get {name} --notation {notation}").values
            assert not name.startswith("d") or (abs(values[values != 0]) >= 2e-4).all()
            sheet[name] = values.round(4).reshape(np.shape(blanks)).tolist()
        sheet["dW1"][0][0] += student == "bo"
        write(f"in/{student}.yaml", yaml.safe_dump(sheet))
        assert "W1_new" in Path(f"week/solutions/{student}.md").read_text().replace(" new", "_new")
    ada, bo = cli("grade week in --format json").json["students"]
    assert ada["passed"] and ada["score"] == ada["max_score"] == len(ada["cells"]) == bo["score"] + 1
    assert "Nobody is new" in cli("exercise --students roster.txt -o week").out


def test_no_exercise_is_set_whose_gradients_vanish(cli):
    assert "too small for 2 decimals" in cli("exercise 2-2-2-2-2-2-1 --backward --decimals 2").refusal


@pytest.mark.parametrize(
    ("weight", "activation", "finding"),
    [(0.5, "sigmoid", "vanishing-gradient"), (4, "relu", "exploding-gradient"), (1, "relu", None)],
)
def test_inspect(weight, activation, finding):
    network = {"layers": [{"weights": [[weight]], "activation": activation}] * 6}
    result = fwdcalc.inspect(network, [1], loss="half_sse", targets=[0], format="json")
    assert [each.id for each in result.findings if "gradient" in each.id] == [finding] * bool(finding)
    assert activation != "relu" or result.survey.statistics.layers[0].gradient_sizes["dZ"] == weight**11


@settings(max_examples=25)
@given(backward_problems(formulas=True), st.sampled_from(["numpy", "torch"]))
def test_an_exported_script_prints_the_same_step(problem, library):
    torch, printed = pytest.importorskip("torch"), []
    result = fwdcalc.forward(problem, learning_rate=0.5)
    try:
        exec(fwdcalc.export(problem, to=library, learning_rate=0.5).text(), {"print": printed.append})
    except fwdcalc.InputError as error:
        assert library == "torch" and "--to numpy" in error.hint
        return
    finally:
        torch.set_default_dtype(torch.float32)
    steps = dict(line.split(" = ") for line in printed if "=" in line)
    assert len(steps) == 4 * len(result.layers)
    for name, values in steps.items():
        assert np.array(eval(values)) == pytest.approx(result.get(name), abs=1e-9), name


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_script_gives_no_slope_at_a_z_of_zero_on_paper(cli, library):
    pytest.importorskip(library)
    cli(f"export --set W1=0.1,0.2,-0.3 --set g1=relu -i 1,1,1 --backward --to {library} -o a.py")
    assert "dW1 = [[0.0], [0.0], [0.0]]" in subprocess.check_output([sys.executable, "a.py"], text=True)


@pytest.mark.parametrize("letters", ["y, t", "t, c", "c, p", "slope, total"])
@pytest.mark.parametrize("loss", ["mse", "cross_entropy"])
def test_a_books_letters_may_be_those_of_the_formulas(cli, write, letters, loss):
    keys = f"inputs: [1, 2]\ntargets: [0.3, 0.69]\nloss: {loss}\nweight_rows: inputs\n"
    keys += "layers: [{W: [[1, 0], [-1, 1]], activation: tanh}, {W: [[1, 2], [0, 1]], activation: softmax}]\n"
    usual, own = write("usual.yaml", keys), write("own.yaml", f"{keys}symbols: [{letters}]")
    assert cli("run --get dW1", own).values.tolist() == cli("run --get dW1", usual).values.tolist()
    assert cli("explain --backward", own).status == 0
