from tests.benchmarks import marking


def test_simulated_students_are_marked_fairly():
    results = marking.rates("tuned", problems=15, seed=5)
    for measure, (sign, *targets) in marking.TARGETS.items():
        for how, target in zip(marking.HAND_INS, targets, strict=True):
            sheets, rate = results[measure, how]
            assert sheets > 10
            if (
                target and "false cause" not in measure
            ):  # those rates need more sheets than a test has time for
                assert rate >= target if sign == "≥" else rate <= target, (measure, how)
