"""The writers of the results: tables, pages, trees and exports."""
