"""The PDFs, photos and figures that staff mark: finding them in a submission, and drawing their pages.

Students' documents are opened only in a confined process, by `drawing`.
"""
