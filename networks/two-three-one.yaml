# A common exercise. Its output is 0.657288; the 0.6578 that circulates is a slip.
name: two-three-one
description: The classic exercise, with one hidden layer.
weight_rows: inputs       # a row of W for each input, a column for each neuron
inputs: [0.5, 0.8]
layers:
  - name: hidden
    weights:
      - [0.2, 0.3, 0.5]   # from x1 to the three neurons
      - [0.1, 0.4, 0.2]   # from x2
    bias: [0.1, 0.2, 0.1]
    activation: sigmoid
  - name: output
    weights: [[0.4], [0.3], [0.2]]
    bias: [0.1]
    activation: sigmoid
