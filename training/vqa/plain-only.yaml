# Without the manipulated scenes. Two passes over the plain set take about as many steps as one over both.
base: short.yaml
training: {sets: [plain], schedule: {epochs: 2}}
