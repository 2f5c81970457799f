"""The methods paragraph of each analysis, written from what its result says was done."""
