# The smallest network there is:
#   z = 1×0.3 + 2×0.5 + 0.1 = 1.4, and a = sigmoid(1.4) ≈ 0.802
name: single-neuron
description: One sigmoid neuron with two inputs.
inputs: [1, 2]            # a flat list is one sample
layers:
  - weights: [0.3, 0.5]   # a flat list is one neuron: a weight for each input
    bias: 0.1
    activation: sigmoid
