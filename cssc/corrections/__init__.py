"""The classes that a person has changed in predictions.csv or predictions.xlsx."""
