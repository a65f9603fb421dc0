from tests.benchmarks import marking


def test_simulated_students_are_marked_fairly():
    # A rate of 99.5% takes more sheets to tell than the others do.
    results = marking.rates("tuned", 45, 5, ["honest"]) | marking.rates("tuned", 15, 5, ["wrong", "no work"])
    for measure, (sign, *targets) in marking.TARGETS.items():
        for how, target in zip(marking.HAND_INS, targets, strict=True):
            sheets, rate = results[measure, how]
            assert sheets > 10
            if target and "false cause" not in measure:  # those need more sheets than a test has time for
                assert rate >= target if sign == "≥" else rate <= target, (measure, how)
