import pytest

from fwdcalc import InputError, load


@pytest.mark.parametrize(
    ("options", "printed"),
    [
        ("two-three-one --set 'W1[2,3]=1'", "0.28,0.67,1.15"),
        ("two-three-one-pytorch --set 'W1[3,2]=1'", "0.28,0.67,1.15"),
        ("two-three-one --notation XWt --set 'w1[3][2] = 1'", "0.28,0.67,1.15"),
        ("two-three-one --set 'b1[2]=-1' --set b1[3]=1/2", "0.28,-0.53,0.91"),
        ("two-three-one --set b1=0", "0.18,0.47,0.41"),
        ("two-three-one --set 'W1=1,0,0;0,1,0' --set b1=0,0,3", "0.5,0.8,3"),
        ("single-neuron --set W1=1,10", "21.1"),
        ("first.yaml --set 'W1[1,1]=5'", "26"),
        ("--set W1=1,10 --set threshold1=0.5 -i 1,2", "20.5"),
        ("less.yaml --set threshold1=12", "9"),
        ("--set W1=1,10 --set b1=0.5 -i 1,2", "21.5"),
        ("--set W1=5,1,10 --set b1=first -i 1,2", "26"),
        ("--notation XWt --set 'W1=1,10;0,1' -i 1,2", "21,2"),
    ],
)
def test_what_is_set(cli, write, options, printed):
    write("first.yaml", "weight_rows: neurons\ninputs: [1, 2]\nlayers: [{W: [[0, 1, 10]], bias: first}]")
    write("less.yaml", "inputs: [1, 2]\nlayers: [{W: [1, 10], threshold: 8}]")
    assert cli(f"run {options} --get Z1") == (0, f"{printed}\n", "")


@pytest.mark.parametrize(
    ("activation", "printed"), [("relu", "0"), ("leaky_relu:0.5", "-1.5"), ("max(z, z^2)", "9")]
)
def test_an_activation_is_set(cli, activation, printed):
    for net in ("sum.yaml", "--set W1=1,10"):
        assert cli(f"run {net} --set 'g1={activation}' -i -3,0 --get output").out == f"{printed}\n"


def test_the_loss_before_and_after(cli):
    assert (
        "The loss was 1, and is now 4." in cli("run sum.yaml -i 1,2 --loss mse --targets 20 --set b1=1").out
    )


def test_the_page_has_before_and_after(cli):
    changed = cli("run sum.yaml -i 1,2 --set 'W1[2]=100'").out.partition("What changed")[2]
    assert "W1[2] was 10, and is now 100." in changed
    assert changed.split()[-3:] == ["21", "→", "201"]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("xor --set 'W1[0,1]=1'", "from 1"),
        ("xor --set 'W1[-1,1]=1'", "from 1"),
        ("xor --set 'W1[3,1]=1'", "no such cell"),
        ("xor --set 'W1[1]=1'", "no such cell"),
        ("xor --set W3=1", "2 layers"),
        ("xor --set W1=1,2,3,4", "(2, 2)"),
        ("xor --set Z1=1", "NAME=VALUE"),
        ("xor --set g1=rel", "relu"),
        ("--set W2=1 -i 1", "layer 1 has no weights"),
        ("--set W1=1,2 --set W2=1,2 -i 1,1", "layer 2"),
        ("-i 1", "no network"),
    ],
)
def test_refusals(cli, options, says):
    assert says in cli(f"run {options}").refusal


def test_single_weights_are_not_taken_for_layers(cli):
    assert "--set W1=0.3,0.5" in cli("run --set w1=0.3 --set w2=0.5 -i 1,2").refusal
    assert cli("run --set W1=0.3 --set W2=0.5 -i '1;2' --get output").out == "0.15\n0.3\n"


def test_a_hint_suits_how_the_network_was_given(cli, write):
    line = "run --set 'W1=1,2;3,4;5,6' --set b1=0,0,0 -i 1,10 --get output"
    assert "add `--notation XWt`" in cli(line).refusal
    assert cli(f"{line} --notation XWt").out == "21,43,65\n"
    layers = [{"W": [[1, 2], [3, 4], [5, 6]], "b": [0, 0, 0]}]
    assert "set `weight_rows: neurons`" in cli("run", write("n.yaml", f"layers: {layers}")).refusal
    with pytest.raises(InputError, match='"weight_rows": "neurons"'):
        load({"layers": layers})


def test_weights_from_a_file_with_their_bias_in_it(cli, write):
    write("w.csv", "10\n1\n2\n")
    line = "run --set W1=w.csv -i 3,4 --get output"
    assert "`--set b1=first`" in cli(line).refusal
    assert cli(f"{line} --set b1=first").out == "21\n"
