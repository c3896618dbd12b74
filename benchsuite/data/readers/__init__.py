"""Users' files and in-memory tables as datasets.

Text and worksheets become a `Grid` of cells, and a grid or a DataFrame becomes a `DataTable`, whose
`Layout` says which cells are samples and genes. That gives `Measurements`, as the formats with a
fixed layout do directly, and `assembly` joins those to their labels.
"""
