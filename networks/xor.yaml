# No single neuron can compute XOR; two ReLUs and a sum can.
# The weights are those of Goodfellow, Bengio and Courville's Deep Learning.
name: xor
description: Exclusive or, from two ReLUs.
weight_rows: inputs
inputs: [[0, 0], [0, 1], [1, 0], [1, 1]]
layers:
  - name: hidden          # neuron 1 counts the ones; neuron 2 fires only if there are two
    weights:
      - [1, 1]
      - [1, 1]
    bias: [0, -1]
    activation: relu
  - name: output          # the count, less 2 if both were on
    weights: [1, -2]
