object: {size: [0.01, 5], abstract: true}
