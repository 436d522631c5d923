"""Trains and measures the classifier of prompts."""
