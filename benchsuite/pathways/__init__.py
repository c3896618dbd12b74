"""Which gene sets a list of genes is enriched for, whatever kind of id each of them uses."""
