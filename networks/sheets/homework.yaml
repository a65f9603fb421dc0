# A student's working for two-three-one, with one slip in it.
Z1: [0.28, 0.47, 0.51]
A1: [0.5695, 0.6154, 0.6248]
Z2: 0.6374
A2: 0.6542
