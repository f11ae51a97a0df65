"""The views, a module for each. Each shows a bounded part of the class, and takes the forms that it shows."""

from grader.review.pages import answers, documents, groups, overview, ranking, rubric, similar, students

__all__ = ["answers", "documents", "groups", "overview", "ranking", "rubric", "similar", "students"]
