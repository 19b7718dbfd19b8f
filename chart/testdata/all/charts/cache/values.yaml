size: 1
exports:
  shared: {imported: from the subchart}
