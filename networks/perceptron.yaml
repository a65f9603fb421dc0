# It fires when x1 + x2 - 1.5 is 0 or more, which takes both inputs.
name: perceptron
description: Logical AND, from one threshold neuron.
classes: [off, on]
inputs: [[0, 0], [0, 1], [1, 0], [1, 1]]
layers:
  - weights: [1, 1]
    bias: -1.5
    activation: step
