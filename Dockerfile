# For grading on macOS and Windows. docs/confinement.md has the commands.
FROM python:3.12-slim

# The CPU build of torch: the default one brings gigabytes of CUDA, which student code never sees.
RUN pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu "torch>=2.2,<3"

# The source holds the reference, so it is mounted for this step and not left in the image.
RUN --mount=type=bind,target=/source,rw pip install --no-cache-dir /source pandas scikit-learn

# A shared folder may ignore file modes, so it goes inside one that only root can enter.
RUN mkdir -m 700 /private
WORKDIR /private/course
ENTRYPOINT ["grader"]
