"""The game's own terms and refusals."""

from ... import Catalogue

words = Catalogue.beside(__file__)
