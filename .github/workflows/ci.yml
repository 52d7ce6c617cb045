name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  DEBIAN_FRONTEND: noninteractive
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  test:
    runs-on: ubuntu-24.04
    # .ci/run installs Chromium with apt, as root. Ubuntu's own is a snap.
    container: python:3.11-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ hashFiles('scene_reasoning/perception/backends/pretrained.py') }}
      - run: apt-get update && apt-get install -y --no-install-recommends cmake iproute2
      - run: .ci/run

  colcon:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    runs-on: ubuntu-24.04
    container: ros:${{ matrix.distro }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/scene_reasoning
          persist-credentials: false
      - name: Install and build as docs/install.md says
        run: |
          source "/opt/ros/${{ matrix.distro }}/setup.bash"
          apt-get update
          apt-get install -y build-essential python3-colcon-common-extensions python3-rosdep python3-venv
          rosdep update --rosdistro "${{ matrix.distro }}"
          rosdep install --from-paths src src/scene_reasoning/interfaces --ignore-src -y
          python3 -m venv --system-site-packages venv && touch venv/COLCON_IGNORE
          venv/bin/pip install --upgrade pip packaging 'setuptools<80'
          venv/bin/pip install 'numpy<2' src/scene_reasoning && venv/bin/pip uninstall -y scene_reasoning
          venv/bin/python -m colcon build --base-paths src src/scene_reasoning/interfaces
      - name: Load the launch file and the nodes
        run: |
          source install/setup.bash
          ros2 launch scene_reasoning robot.launch.py --show-args
          ros2 run scene_reasoning scene-reasoning --help
          venv/bin/python -c 'import scene_reasoning.ros.captioning, scene_reasoning.ros.fusion, scene_reasoning.ros.questions'
