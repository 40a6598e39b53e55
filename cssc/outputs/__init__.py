"""The predictions, and the tables, pages, trees and exports that are made of them."""
