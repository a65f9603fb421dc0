"""What the output means: a class where the network has classes, and otherwise how it can be read."""

from fwdcalc.core.prediction import is_classifier, predict
from fwdcalc.core.steps import output_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import listed
from fwdcalc.show.document import Document, Heading, Paragraph
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.common import class_table
from fwdcalc.show.pages.lesson.style import Lesson, spoken
from fwdcalc.show.shown import MAX_SHOWN


def meaning_section(lesson: Lesson) -> Document:
    trace, carried = lesson.grids.trace, lesson.arithmetic.carried
    name = trace.network.notation.name(output_of(trace.network))
    page: Document = [Heading("What the output means")]
    for row, sample in enumerate(trace.samples[: lesson.worked].tolist()):
        own, which = trace.only([row]), f" for sample {sample}" if lesson.grids.total > 1 else ""
        if is_classifier(trace.network):
            labels, chosen, _ = predict(own)
            text = f"The output, {name}, {_choice(own)}. "
            text += f"So the network predicts {spoken(labels[chosen[0]])}{which}."
        else:
            values = [sized(value, lesson.grids.decimals) for value in own.output[0].tolist()]
            said = f": {listed(values, MAX_SHOWN)}{which}" if len(values) <= MAX_SHOWN else ""
            text = f"The network's output is {name}{said}. {_reading(own)}"
        page.append(Paragraph(text, sample=sample))
    if is_classifier(trace.network):
        page.append(class_table(trace, lesson.grids.decimals if carried is None else carried))
    return page


def _choice(trace: Trace) -> str:
    """The rule by which a classifier's output picks its class."""
    last = trace.network.layers[-1]
    labels, _, probabilities = predict(trace)
    if last.neurons > 1:
        kind = "score" if probabilities is None else "probability"
        return f"has a {kind} for each class, and the largest wins"
    no, yes = (f"class {label}" for label in labels)
    rule = f"means {yes} from {last.activation.middle:g} up, and {no} below that"
    return rule if probabilities is None else f"is the probability of {yes}: it {rule}"


def _reading(trace: Trace) -> str:
    """Nothing says what this network is for, so this is only how such an output is usually read."""
    last = trace.network.layers[-1]
    middle, is_probability = last.activation.middle, last.activation.probability
    if trace.has_loss and trace.network.loss and not trace.network.loss.entropy:
        return "That is the network's estimate of the targets, and the loss says how good it is."
    if middle is None:
        return "Such an output is read as it stands: as a quantity that the network predicts, or as a score."
    if last.neurons > 1:
        kind = "its own probability of yes" if is_probability else "its own answer"
        return f"If each neuron is asked a yes-or-no question, each gives {kind}: yes from {middle:g} up."
    rule = "this is the probability of yes, and " * is_probability + f"{middle:g} or more"
    rule = "1" if last.activation.threshold else rule
    answer = "yes" if predict(trace).chosen[0] else "no"
    return f"If the network is asked a yes-or-no question, {rule} means yes: here it says {answer}."
