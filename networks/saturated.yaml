# Raw inputs drive z to 165, -531 and 900, where the sigmoid is flat: it gives 1, nearly 0, and 1.
# `fwdcalc inspect saturated` says what to do about it.
name: saturated
description: Unscaled inputs pin a sigmoid at 0 and 1.
weight_rows: inputs
inputs: [200, 17]
layers:
  - weights:
      - [ 1, -3,  5]
      - [-2,  4, -6]
    bias: [-1, 1, 2]
    activation: sigmoid
