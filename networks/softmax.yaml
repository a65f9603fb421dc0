# The weights are made up, and small enough to follow by hand.
name: softmax
description: A small classifier of fruit, with scaled inputs.
features: [grams, length]            # a CSV header with these names picks the columns
classes: [apple, banana, plum]
weight_rows: inputs
normalize: {subtract: [100, 10], divide: [50, 5]}   # X = (raw - subtract) / divide
inputs:
  - [170, 8]
  - [120, 19]
  - [60, 5]
layers:
  - name: hidden
    weights:
      - [ 1.0, 0.2, -0.8]
      - [-0.5, 1.0, -0.6]
    bias: [0.1, -0.2, 0.1]
    activation: relu
  - name: scores
    weights:
      - [ 1.2, -0.4, -0.6]
      - [-0.5,  1.5, -0.7]
      - [-0.6, -0.3,  1.4]
    bias: [0.1, 0, -0.1]
    activation: softmax              # each sample's three outputs add up to 1
