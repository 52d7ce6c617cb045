# The question parser. parser/README.md is its model card.
encoder: sentence-transformers/all-MiniLM-L6-v2
wordings: [parser/phrases.txt, parser/questions.txt]
# How often each operation is drawn. Those not named have weight 1.
weights: {exist: 14, verify: 17, identify: 15, where: 13, count: 9, color: 5, material: 3.5, pick: 5, choose: 3.5, list: 3, changes: 2.5,
          when: 2, unsupported: 6, other: 2.5, shape: 1.5, distance: 1.5, more: 1.5, fewer: 1.3, equal: 1.5, times: 0.4, at_least: 0.4, most: 0.5, parity: 0.3,
          width: 0.4, depth: 0.3, length: 0.4, elevation: 0.4, height: 0.6, outdo: 0.7, prefer: 0.4, last_seen: 0.6}
steps: 4400
batch: 28
rate: 2.5e-4          # of the top layer
layer_decay: 0.75     # each layer below learns at this share of the one above
head_rate: 1.0e-3
masked: 0.02          # share of word pieces hidden, so that no single word is relied on
embedding_step: 0.36  # rounding of the shipped numbers, as a share of each row's spread
weight_step: 0.17
seed: 1
