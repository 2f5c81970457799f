"""The double pass: what showing each item twice says about the sources of variability."""
