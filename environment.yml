# conda-forge provides Python, and pip installs the libraries that pyproject.toml lists.
name: facesr-lite
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - .
