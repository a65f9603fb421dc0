# Three samples go through together. The number of rows stays 3 from X to the output,
# while the number of columns follows the layers: 2, 4, 2.
name: two-layer
description: A batch of samples through two sigmoid layers.
weight_rows: inputs       # a row of W for each input, a column for each neuron
inputs:                   # a row for each sample
  - [1, 2]
  - [-1, -2]
  - [0.1, 0.2]
layers:
  - weights:              # (2, 4)
      - [3, 5, 7, 9]
      - [4, 6, 8, 0]
    bias: [-1, 1, 2, 5]   # one for each neuron, added to every sample
    activation: sigmoid
  - weights:              # (4, 2)
      - [ 1, -1]
      - [ 1,  1]
      - [-1,  1]
      - [ 1, -1]
    bias: [-1, 0]
    activation: sigmoid
