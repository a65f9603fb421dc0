"""The fruit of `softmax` are an apple, a banana and a plum, for which its cross-entropy is 0.1108."""

import pytest

FRUIT = "run softmax --loss cross_entropy --get loss -p 4 --targets"


@pytest.mark.parametrize(
    "table",
    [
        "plum,banana,apple\n0,0,1\n0,1,0\n1,0,0\n",
        "Fruit bowl\n\nID;Plum;APPLE;Banana;note\n7;0;1;0;red\n8;0;0;1;\n9;1;0;0;x\n",
        ",plum,banana,apple\n0,0,0,1\n1,0,1,0\n2,1,0,0\n",
        "id,label\n1,0\n2,1\n3,2\n",
        "id,fruit\n1,apple\n2,banana\n3,plum\n",
        "grams,length,fruit\n170,8,apple\n120,19,Banana\n60,5,plum\n",
        "guess,label\nplum,apple\nplum,banana\nplum,plum\n",
        "apple\nbanana\nplum\n",
        "1,0,0\n0,1,0\n0,0,1\n",
        "label\r\napple\r\nbanana\r\nplum\r\n".encode("utf-16"),
    ],
)
def test_a_targets_file_follows_its_header(cli, write, table):
    assert cli(FRUIT, write("t.csv", table)).out == "0.1108\n"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("a,b,c\n1,0,0\n0,1,0\n0,0,1\n", "apple, banana and plum"),
        ("id,apple,banana\n1,1,0\n2,0,1\n3,0,0\n", "apple, banana and plum"),
        ("mine,yours\napple,apple\nplum,banana\nplum,plum\n", "which columns"),
        ("label\naple\nbanana\nplum\n", "2 samples"),
    ],
)
def test_a_doubtful_header_is_refused(cli, write, table, cause):
    assert cause in cli(FRUIT, write("t.csv", table)).refusal


def test_an_id_is_no_target(cli, write):
    line = "run --set 'W1=1,2' --set 'W2=1' -i 1,2 --loss sse --get loss --targets"
    assert cli(line, write("t.csv", "id,price\n40,8\n")).values == 9
    line = "run --set 'W1=1,2;3,4' --notation XW -i 1,0 --loss sse --get loss --targets"
    assert cli(line, write("t.csv", "y2,y1\n2,1\n")).values == 0
    assert cli(line, write("t.csv", "id,left,right\n5,1,2\n")).values == 0
    assert "which columns" in cli(line, write("t.csv", "t2,t1\n2,1\n")).refusal
    assert "1 target" in cli(line, write("t.csv", "id,price\n1,2\n")).refusal


@pytest.mark.parametrize(
    ("activation", "loss", "targets", "value"),
    [
        ("softmax", "categorical_crossentropy", "1,0", 1.313262),  # ln(1 + e)
        ("sigmoid", "binary_crossentropy", "1,0", 1.220095),  # the mean of ln(1 + 1/e) and ln(1 + e²)
        ("linear", "binary_cross_entropy", "1,0", 1.220095),
        ("sigmoid", "categorical_crossentropy", "1,0", None),
        ("linear", "CategoricalCrossentropy", "1,0", None),
        ("linear", "binary_crossentropy", "1,0", None),
    ],
)
def test_a_keras_loss_gives_the_number_of_keras_or_none(cli, activation, loss, targets, value):
    result = cli(
        f"run --set 'W1=1,2;0,0' --set g1={activation} -i 1,1 --get loss -p 6 --loss {loss} --targets",
        targets,
    )
    assert result.values == value if value else "Keras" in result.refusal


@pytest.mark.parametrize("counter", ["sample", "n", "Row", "No"])
def test_a_column_that_counts_the_samples_is_no_target(cli, write, counter):
    assert "1 target" in cli("run loss --get loss --targets", write("t.csv", f"{counter},t\n1,0.99")).refusal


def test_one_file_of_inputs_and_targets_for_a_network_in_columns(cli, write):
    write("n.yaml", "samples_in: columns\nlayers: [{W: [1, 10]}]")
    write("d.csv", "x1,x2,y\n1,2,20\n3,-1,-4")  # the outputs are 21 and -7
    assert cli("run n.yaml -i d.csv --targets d.csv --loss mse --get loss").out == "5\n"
